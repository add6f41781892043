"""A session's methods, for both fronts."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from ._client import Client
from ._options import Content, JobOptions, Path
from ._outcome import Outcome, SandboxError


@dataclass(frozen=True)
class FileEntry:
    """An entry of a workspace's folder. `type` is "file", "directory", "symlink" or "other"."""

    name: str
    type: str
    size: int
    modified_ms: float


class RemoteSession:
    def __init__(self, client: Client, id: str, tenant: str | None = None) -> None:
        self.id = id
        # With a tenant, another tenant's session is not found.
        self._identity = {"session": id, "tenant": tenant}
        self._client = client
        self._opened_by = os.getpid()

    async def execute(self, code: str, data: object, options: JobOptions) -> Outcome:
        return await self._client.execute(code, data, options, self._identity)

    async def close(self) -> None:
        try:
            await self._call("session.close")
        except SandboxError as error:
            if error.code != "SESSION_NOT_FOUND":
                raise

    async def leave_scope(self) -> None:
        """Hides no exception of the block's: a session that cannot be reached expires by itself."""
        if os.getpid() != self._opened_by:
            return
        try:
            await self.close()
        except SandboxError as error:
            if error.code not in ("UNAVAILABLE", "ABORTED"):
                raise

    async def write_file(self, path: Path, content: Content, append: bool) -> int:
        written = await self._call("file.write", path=os.fspath(path), content=content, append=append or None)
        return int(written["size"])

    async def read_file(self, path: Path, offset: int | None, length: int | None) -> bytes:
        read = await self._call("file.read", path=os.fspath(path), offset=offset, length=length)
        return bytes(read["content"])

    async def list_files(self, path: Path) -> list[FileEntry]:
        entries = (await self._call("file.list", path=os.fspath(path)))["entries"]
        return [FileEntry(row["name"], row["type"], row["size"], row["modifiedMs"]) for row in entries]

    async def delete_file(self, path: Path, recursive: bool) -> bool:
        result = await self._call("file.delete", path=os.fspath(path), recursive=recursive or None)
        return bool(result["deleted"])

    async def _call(self, method: str, **params: object) -> dict[str, Any]:
        return await self._client.call(method, **self._identity, **params)
