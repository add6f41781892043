"""The blocking front."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._client import NO_DATA, Client
from ._link import Link
from ._options import (
    Content,
    DescribeOptions,
    ExecuteOptions,
    JobOptions,
    Path,
    SandboxTerms,
    SearchOptions,
    SessionOptions,
    Settings,
    Tools,
)
from ._outcome import Outcome, value_of
from ._session import FileEntry, RemoteSession
from ._waiting import ThreadWaiter, complete

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Sandbox:
    """Runs JavaScript in sandboxd. One serves a whole program: all of its threads, and its forked children.

    It connects on first use, to `socket`, to `url` with `token`, or else where sandboxctl would. With
    `private`, it starts `program` with `settings` instead, as a daemon that ends with this process. `terms`
    are defaults for every job.
    """

    def __init__(
        self,
        socket: Path | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        ca_file: Path | None = None,
        affinity: str | None = None,
        private: bool = False,
        program: Path | None = None,
        settings: Settings | None = None,
        retries: int = 2,
        **terms: Unpack[SandboxTerms],
    ) -> None:
        link = Link(
            socket, private, program, settings or {}, url=url, token=token, ca_file=ca_file, affinity=affinity
        )
        self._client = Client(link, ThreadWaiter, retries, terms)

    @property
    def affinity(self) -> str | None:
        """With a URL, the key by which a proxy sends all of its connections to one daemon."""
        return self._client.link.affinity

    def execute(self, code: str, data: object = NO_DATA, **options: Unpack[ExecuteOptions]) -> Outcome:
        """Runs a job. Every failure is an outcome too. A KeyboardInterrupt cancels the job."""
        return complete(self._client.execute(code, data, options))

    def run(self, code: str, data: object = NO_DATA, **options: Unpack[ExecuteOptions]) -> Any:
        """Gives a job's value, or raises SandboxError."""
        return value_of(self.execute(code, data, **options))

    def session(self, **options: Unpack[SessionOptions]) -> Session:
        """Opens a session, which closes at the end of its `with` block."""
        return Session(RemoteSession(self._client, complete(self._client.open_session(options))))

    def attach(self, id: str, *, tenant: str | None = None) -> Session:
        """An open session of `tenant`, or the sandbox's. Behind a proxy it needs its opener's `affinity`."""
        return Session(RemoteSession(self._client, id, self._client.tenant if tenant is None else tenant))

    def describe(self, profile: str | None = None, **options: Unpack[DescribeOptions]) -> dict[str, Any]:
        """What scripts can use. Its "prompt" says the same to a model, and declares any `tools`."""
        return complete(self._client.describe(profile, options))

    def search_tools(self, query: str, tools: Tools, **options: Unpack[SearchOptions]) -> dict[str, Any]:
        """The "matches" of a model's query among `tools`. Its "prompt" declares them."""
        return complete(self._client.search_tools(query, tools, options))

    def status(self) -> dict[str, Any]:
        """The daemon's version, load and confinement."""
        return complete(self._client.call("status"))

    def close(self) -> None:
        """Aborts the jobs in flight, and ends a private daemon."""
        self._client.link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Session:
    """Jobs that share their declarations, and the files of a workspace."""

    def __init__(self, remote: RemoteSession) -> None:
        self._remote = remote
        self.id = remote.id
        self.file = Files(remote)

    def execute(self, code: str, data: object = NO_DATA, **options: Unpack[JobOptions]) -> Outcome:
        """Runs a job in this session."""
        return complete(self._remote.execute(code, data, options))

    def run(self, code: str, data: object = NO_DATA, **options: Unpack[JobOptions]) -> Any:
        """Gives a job's value, or raises SandboxError."""
        return value_of(self.execute(code, data, **options))

    def close(self) -> None:
        """Does nothing if the session has closed already."""
        complete(self._remote.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        complete(self._remote.leave_scope())


class Files:
    """A session's workspace. Each method raises SandboxError."""

    def __init__(self, remote: RemoteSession) -> None:
        self._remote = remote

    def write(self, path: Path, content: Content, *, append: bool = False) -> int:
        """Writes bytes, or text as UTF-8, and gives the file's size."""
        return complete(self._remote.write_file(path, content, append))

    def read(self, path: Path, *, offset: int | None = None, length: int | None = None) -> bytes:
        """Reads a file, or a part of it."""
        return complete(self._remote.read_file(path, offset, length))

    def list(self, path: Path = ".") -> list[FileEntry]:
        """Gives a folder's entries."""
        return complete(self._remote.list_files(path))

    def delete(self, path: Path, *, recursive: bool = False) -> bool:
        """Gives whether anything was there. A folder that is not empty needs `recursive`."""
        return complete(self._remote.delete_file(path, recursive))
