"""What scripts expect of an operating system, as far as one process without threads can give it."""

import concurrent.futures
import errno
import itertools
import multiprocessing
import os
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self


def _submit(self: Any, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """There are no threads, so a pool does each piece of work when it is given."""
    future: concurrent.futures.Future[Any] = concurrent.futures.Future()
    try:
        future.set_result(function(*arguments, **named))
    except Exception as error:
        future.set_exception(error)
    return future


class _Executor(concurrent.futures.Executor):
    def __init__(
        self,
        max_workers: Any = None,
        _: Any = None,
        initializer: Any = None,
        initargs: Any = (),
        **options: Any,
    ) -> None:
        if initializer:
            initializer(*initargs)

    submit = _submit


class _Pool:
    """multiprocessing.Pool, likewise."""

    def __init__(
        self, processes: Any = None, initializer: Any = None, initargs: Any = (), **options: Any
    ) -> None:
        if initializer:
            initializer(*initargs)

    def map(self, func: Any, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return list(map(func, iterable))

    def imap(self, func: Any, iterable: Iterable[Any], chunksize: Any = None) -> Iterable[Any]:
        return map(func, iterable)

    def starmap(self, func: Any, iterable: Iterable[Any], chunksize: Any = None) -> list[Any]:
        return list(itertools.starmap(func, iterable))

    def apply_async(self, func: Any, args: Any = (), kwds: Any = None) -> Any:
        return types.SimpleNamespace(get=_submit(self, func, *args, **kwds or {}).result)

    def close(self, *exception: Any) -> None:
        """Nothing is running."""

    def __enter__(self) -> Self:
        return self

    imap_unordered = imap
    join = terminate = __exit__ = close


class _Account(NamedTuple):
    pw_name: str = "user"
    pw_passwd: str = "x"
    pw_uid: int = os.getuid()
    pw_gid: int = os.getgid()
    pw_gecos: str = ""
    pw_dir: str = "/"
    pw_shell: str = ""


def _find_account(key: int | str) -> _Account:
    account = _Account()
    if key not in (account.pw_uid, account.pw_name):
        raise KeyError(key)
    return account


def _system(command: str) -> int:
    raise OSError(errno.ENOTSUP, "emscripten does not support processes.")


def install() -> None:
    vars(concurrent.futures).update(ProcessPoolExecutor=_Executor)
    concurrent.futures.ThreadPoolExecutor.submit = _submit
    vars(multiprocessing).update(Pool=_Pool)
    vars(os).update(_exit=sys.exit, system=_system)
    # For Path.home() and getpass.getuser().
    sys.modules["pwd"] = types.ModuleType("pwd")
    vars(sys.modules["pwd"]).update(getpwuid=_find_account, getpwnam=_find_account)
