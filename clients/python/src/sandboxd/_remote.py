"""The address of a daemon on another machine."""

from __future__ import annotations

import importlib.util
import os
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode, urlsplit

from ._options import Path

_ROUTE = "/v1/rpc"
_IS_SECURE = {"http": False, "ws": False, "https": True, "wss": True}


@dataclass(frozen=True)
class Remote:
    # For messages. It has no secret.
    origin: str
    host: str
    port: int
    is_secure: bool
    target: str
    affinity: str
    ca_file: str | None
    token: str = field(repr=False)


def read_remote(url: str, token: str | None, ca_file: Path | None, affinity: str | None) -> Remote:
    """Raises ValueError. No message repeats the URL or the token, as either may hold a secret."""
    parts = urlsplit(url.strip())
    if parts.scheme not in _IS_SECURE or not parts.hostname:
        raise ValueError("the URL must start with http://, https://, ws:// or wss://, and name a host")
    if "@" in parts.netloc:
        raise ValueError("the URL must not have a user or a password: pass `token`")
    # A token that was read from a file ends with a line break.
    token = (os.environ.get("SANDBOXD_TOKEN", "") if token is None else token).strip()
    if not token:
        raise ValueError("a URL needs a token: pass `token`, or set SANDBOXD_TOKEN")
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError("the token must be visible ASCII characters, with no space")
    if not importlib.util.find_spec("wsproto"):
        raise ImportError("a URL needs the package wsproto: install sandboxd[remote]", name="wsproto")

    affinity = affinity or secrets.token_hex(8)
    path = parts.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE
    query = "&".join(filter(None, [urlencode({"affinity": affinity}), parts.query]))
    is_secure = _IS_SECURE[parts.scheme]
    return Remote(
        origin=f"{parts.scheme}://{parts.netloc}",
        host=parts.hostname,
        port=parts.port or (443 if is_secure else 80),
        is_secure=is_secure,
        target=quote(f"{path}?{query}", safe="/?&=%+:@,;"),
        affinity=affinity,
        ca_file=os.fspath(ca_file) if ca_file else os.environ.get("SANDBOXD_CA_FILE") or None,
        token=token,
    )
