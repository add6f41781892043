"""The parts of hashlib that need OpenSSL, which Pyodide lacks and the worker has."""

import hashlib
import json
from typing import Any

import _host
from pyodide.ffi import JsException, to_js

# With the size of each one's block.
_MORE = {"ripemd160": 64, "sha512_224": 128, "sha512_256": 128, "sm3": 64}
_builtin_new = hashlib.new


def _openssl(function: Any, *arguments: Any) -> bytes:
    try:
        return bytes(function(*(to_js(each) for each in arguments)).to_bytes())
    except JsException as error:
        raise ValueError(error.message) from None


def _bytes(value: Any) -> bytes:
    return memoryview(value).tobytes()


def _openssl_name(name: str) -> str:
    return {"blake2b": "blake2b512", "blake2s": "blake2s256"}.get(name, name.replace("_", "-"))


class _Hash:
    def __init__(self, name: str, data: Any) -> None:
        self.name, self.block_size = name, _MORE[name]
        self._content = bytearray(_bytes(data))

    @property
    def digest_size(self) -> int:
        return len(_Hash(self.name, b"").digest())

    def update(self, data: Any) -> None:
        self._content += _bytes(data)

    def digest(self) -> bytes:
        return _openssl(_host.digest, _openssl_name(self.name), bytes(self._content))

    def hexdigest(self) -> str:
        return self.digest().hex()

    def copy(self) -> "_Hash":
        return _Hash(self.name, self._content)


def new(name: str, data: Any = b"", **options: Any) -> Any:
    known = name.lower().replace("-", "_")
    if known in _MORE:
        return _Hash(known, data)
    return _builtin_new(
        known if known in hashlib.algorithms_guaranteed else known.replace("_", ""), data, **options
    )


def pbkdf2_hmac(hash_name: str, password: Any, salt: Any, iterations: int, dklen: int | None = None) -> bytes:
    digest = new(hash_name)
    size = digest.digest_size if dklen is None else dklen
    return _openssl(
        _host.pbkdf2, _bytes(password), _bytes(salt), iterations, size, _openssl_name(digest.name)
    )


def scrypt(password: Any, *, salt: Any, n: int, r: int, p: int, maxmem: int = 0, dklen: int = 64) -> bytes:
    options = {"N": n, "r": r, "p": p, "maxmem": maxmem or 32 * 1024 * 1024}
    return _openssl(_host.scrypt, _bytes(password), _bytes(salt), dklen, json.dumps(options))


def install() -> None:
    hashlib.new, hashlib.pbkdf2_hmac, hashlib.scrypt = new, pbkdf2_hmac, scrypt
    vars(hashlib)["__all__"] += ("pbkdf2_hmac", "scrypt")
    hashlib.algorithms_available |= set(_MORE)
