from pathlib import Path

from guest import CGROUP, CONFIG, SOCKET, check, run

STATE = Path("/var/lib/sandboxd")


@check("removal stops the service and keeps its data, and a purge leaves nothing")
def _():
    run("dpkg", "--remove", "sandboxd")
    assert run("pgrep", "--uid=sandboxd", check=False).stdout == ""
    assert not CGROUP.exists() and not Path(SOCKET).exists()
    assert CONFIG.exists() and STATE.exists()
    run("dpkg", "--purge", "sandboxd")
    left = run(
        "find", "/etc", "/usr", "/var/lib", "/run/sandboxd", "-name", "*sandbox[dc]*", check=False
    ).stdout
    assert left == "", left
