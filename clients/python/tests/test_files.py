from pathlib import PurePath

import pytest

from sandboxd import SandboxError


def test_files_pass_between_the_program_and_its_scripts(sandbox):
    with sandbox.session() as session:
        assert session.file.write("in/a.txt", "é") == 2
        assert session.file.write(PurePath("in/a.txt"), b"\0\xff", append=True) == 4
        session.run("require('fs').copyFileSync('in/a.txt', 'b.bin')")
        assert session.file.read("b.bin") == b"\xc3\xa9\0\xff"
        assert session.file.read("b.bin", offset=1, length=2) == b"\xa9\0"
        assert [(row.name, row.type) for row in session.file.list()] == [
            ("b.bin", "file"),
            ("in", "directory"),
        ]
        assert session.file.delete("in", recursive=True)
        assert not session.file.delete("in")


@pytest.mark.parametrize(("path", "code"), [("absent", "NOT_FOUND"), ("../absent", "FORBIDDEN")])
def test_a_file_that_cannot_be_read_raises(sandbox, path, code):
    with sandbox.session() as session, pytest.raises(SandboxError, match=code):
        session.file.read(path)


async def test_an_async_session_has_the_same_files(async_sandbox):
    async with async_sandbox.session() as session:
        await session.file.write("a", "12")
        await session.file.write("a", "34", append=True)
        assert await session.file.read("a", offset=1, length=2) == b"23"
        assert [row.size for row in await session.file.list()] == [4]
        assert await session.file.delete("a")
