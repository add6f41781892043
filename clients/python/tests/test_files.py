from pathlib import PurePath

import pytest

from sandboxd import Sandbox, SandboxError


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


def test_a_job_takes_files_and_gives_those_that_it_collects(sandbox):
    files = {"in/a.txt": "é", PurePath("in/b"): b"\0\xff"}
    outcome = sandbox.execute("require('fs').renameSync('in', 'out')", files=files, collect=[PurePath("out")])
    assert outcome.files == {"out/a.txt": "é".encode(), "out/b": b"\0\xff"}
    with pytest.raises(SandboxError) as raised:
        sandbox.run("null.x", files={"$bytes": "1"}, collect=["."])
    assert raised.value.files == {"$bytes": b"1"}
    with pytest.raises(TypeError, match="list of paths"):
        sandbox.run("1", collect="out")


def test_a_jobs_environment_is_laid_over_the_sandboxs(daemon):
    code = "[process.env, new Date(0).getHours(), 1.5.toLocaleString()]"
    with Sandbox(**daemon.address, env={"A": "1", "B": "2"}, time_zone="Asia/Tokyo", locale="de") as sandbox:
        expected = [{"A": "1", "B": "3"}, 9, "1.5"]
        assert sandbox.run(code, env={"B": "3"}, locale="en") == expected
        with sandbox.session(env={"B": "3"}) as session:
            assert session.run(code, locale="en") == expected
        assert "Asia/Tokyo" in sandbox.describe()["prompt"]
