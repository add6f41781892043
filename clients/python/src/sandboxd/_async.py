"""The asyncio front."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Generator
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
from ._waiting import TaskWaiter

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class AsyncSandbox:
    """`Sandbox` for asyncio. It belongs to no one event loop, so it can be created at import."""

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
        self._client = Client(link, TaskWaiter, retries, terms)

    @property
    def affinity(self) -> str | None:
        """With a URL, the key by which a proxy sends all of its connections to one daemon."""
        return self._client.link.affinity

    async def execute(self, code: str, data: object = NO_DATA, **options: Unpack[ExecuteOptions]) -> Outcome:
        """Runs a job. Every failure is an outcome too. Cancelling the task cancels the job."""
        return await self._client.execute(code, data, options)

    async def run(self, code: str, data: object = NO_DATA, **options: Unpack[ExecuteOptions]) -> Any:
        """Gives a job's value, or raises SandboxError."""
        return value_of(await self.execute(code, data, **options))

    def session(self, **options: Unpack[SessionOptions]) -> _OpeningSession:
        """Opens a session: use it in `async with`, or await it and close it yourself."""
        return _OpeningSession(self._client, options)

    def attach(self, id: str, *, tenant: str | None = None) -> AsyncSession:
        """An open session of `tenant`, or the sandbox's. Behind a proxy it needs its opener's `affinity`."""
        return AsyncSession(
            RemoteSession(self._client, id, self._client.tenant if tenant is None else tenant)
        )

    async def describe(
        self, profile: str | None = None, **options: Unpack[DescribeOptions]
    ) -> dict[str, Any]:
        """What scripts can use. Its "prompt" says the same to a model, and declares any `tools`."""
        return await self._client.describe(profile, options)

    async def search_tools(
        self, query: str, tools: Tools, **options: Unpack[SearchOptions]
    ) -> dict[str, Any]:
        """The "matches" of a model's query among `tools`. Its "prompt" declares them."""
        return await self._client.search_tools(query, tools, options)

    async def status(self) -> dict[str, Any]:
        """The daemon's version, load and confinement."""
        return await self._client.call("status")

    async def close(self) -> None:
        """Aborts the jobs in flight, and ends a private daemon."""
        await asyncio.to_thread(self._client.link.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class AsyncSession:
    """`Session` for asyncio."""

    def __init__(self, remote: RemoteSession) -> None:
        self._remote = remote
        self.id = remote.id
        self.file = AsyncFiles(remote)

    async def execute(self, code: str, data: object = NO_DATA, **options: Unpack[JobOptions]) -> Outcome:
        """Runs a job in this session."""
        return await self._remote.execute(code, data, options)

    async def run(self, code: str, data: object = NO_DATA, **options: Unpack[JobOptions]) -> Any:
        """Gives a job's value, or raises SandboxError."""
        return value_of(await self.execute(code, data, **options))

    async def close(self) -> None:
        """Does nothing if the session has closed already."""
        await self._remote.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.shield(self._remote.leave_scope())


class _OpeningSession(Coroutine[Any, Any, AsyncSession]):
    """A coroutine, so that it can be a task, and also a context manager."""

    def __init__(self, client: Client, options: SessionOptions) -> None:
        self._opening = self._open(client, options)

    @staticmethod
    async def _open(client: Client, options: SessionOptions) -> AsyncSession:
        return AsyncSession(RemoteSession(client, await client.open_session(options)))

    def __await__(self) -> Generator[Any, None, AsyncSession]:
        return self._opening.__await__()

    def send(self, value: Any, /) -> Any:
        return self._opening.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._opening.throw(*exception)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> AsyncSession:
        self._session = await self._opening
        return self._session

    async def __aexit__(self, *exception: object) -> None:
        await self._session.__aexit__(*exception)


class AsyncFiles:
    """`Files` for asyncio."""

    def __init__(self, remote: RemoteSession) -> None:
        self._remote = remote

    async def write(self, path: Path, content: Content, *, append: bool = False) -> int:
        """Writes bytes, or text as UTF-8, and gives the file's size."""
        return await self._remote.write_file(path, content, append)

    async def read(self, path: Path, *, offset: int | None = None, length: int | None = None) -> bytes:
        """Reads a file, or a part of it."""
        return await self._remote.read_file(path, offset, length)

    async def list(self, path: Path = ".") -> list[FileEntry]:
        """Gives a folder's entries."""
        return await self._remote.list_files(path)

    async def delete(self, path: Path, *, recursive: bool = False) -> bool:
        """Gives whether anything was there. A folder that is not empty needs `recursive`."""
        return await self._remote.delete_file(path, recursive)
