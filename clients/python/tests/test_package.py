import os
import re
import shutil
import subprocess
import sys

import pytest

import sandboxd
from support import PACKAGE, ROOT

OFFLINE = ("--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check")
TYPED_USE = """
import asyncio

from sandboxd import AsyncSandbox, AsyncSession, Sandbox, tool

@tool(needs_approval=True)
def double(number: int) -> int:
    return 2 * number

def greet(name: str) -> str:
    return name

async def use(sandbox: Sandbox, other: AsyncSandbox) -> object:
    async with other.session(memory_mb=64) as session:
        content: bytes = await session.file.read("a")
    opened: AsyncSession = await asyncio.create_task(other.session())
    plain, mixed = {"greet": greet, "len": len}, {"greet": greet, "double": double}
    sandbox.run("1", double(1), tools=plain)
    await opened.run("1", tools=mixed, approve=lambda request: request.name == "double")
    double("1")  # type: ignore[arg-type]
    sandbox.run("1", timeout_ms="5s")  # type: ignore[arg-type]
    sandbox.run("1", timeout=5)  # type: ignore[call-arg]
    outcome = sandbox.execute("1", content, tools={"f": len})
    outcome.value  # type: ignore[union-attr]
    return outcome.value if outcome.ok else outcome.error.code
"""


def run(*command, **options):
    done = subprocess.run(command, text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip(*arguments):
    run(sys.executable, "-m", "pip", *arguments, *OFFLINE)


def from_wheel(folder):
    pip("wheel", PACKAGE, "--wheel-dir", folder)
    return folder / f"sandboxd-{sandboxd.__version__}-py3-none-any.whl"


def from_git(folder):
    repository = folder / "repository"
    shutil.copytree(
        PACKAGE, repository / "clients/python", ignore=shutil.ignore_patterns(".*", "__pycache__")
    )
    git = ("git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for step in (["init"], ["add", "."], ["commit", "-m", "Add the client"]):
        run(*git, *step, env=env)
    return f"git+file://{repository}#subdirectory=clients/python"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_the_installed_package_runs_the_example_with_the_standard_library_alone(folder, source):
    pip("install", source(folder), "--target", folder / "site")
    env = {**os.environ, "PYTHONPATH": str(folder / "site")}
    output = run(sys.executable, "-S", ROOT / "examples/agent_tools.py", env=env)
    assert output == "asking about 2 cities\nCairo is the warmest, at 31 degrees\n"
    remote = "import sandboxd; sandboxd.Sandbox(url='http://127.0.0.1:1', token='t')"
    assert (
        b"install sandboxd[remote]"
        in subprocess.run([sys.executable, "-Sc", remote], env=env, capture_output=True).stderr
    )


def test_a_users_type_checker_narrows_outcomes_and_checks_options(folder):
    pip("install", PACKAGE, "--target", folder / "site")
    (folder / "use.py").write_text(TYPED_USE)
    env = {**os.environ, "PYTHONPATH": str(folder / "site")}
    assert "Success" in run(sys.executable, "-m", "mypy", "--strict", "use.py", cwd=folder, env=env)


def test_the_version_is_the_daemons():
    assert re.search(r"project\(sandboxd VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1] == (
        sandboxd.__version__
    )
