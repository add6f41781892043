import contextlib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

from guest import CGROUP, CONFIG, CREDENTIALS, INSTALL, MEMBER, PATIENCE, Client, HeldJob
from guest import check, configured, eventually, expect, journal, run, service, status, write_config

DROP_IN = Path("/run/systemd/system/sandboxd.service.d/check.conf")


def expect_no_job_lost(*command):
    """Runs a command that restarts the service, with one job running and others arriving all the time."""
    finished, values = Event(), []

    def keep_submitting():
        while not finished.is_set():
            outcome = Client().execute("6 * 7")
            # A connection that the old daemon had already accepted. Nothing ran, and it says to try again.
            if not outcome["ok"]:
                expect(outcome["error"], code="UNAVAILABLE", retryable=True)
                outcome = Client().execute("6 * 7")
            values.append(outcome["value"])

    held, watcher = HeldJob("'drained'"), Client("root")
    supervisor = watcher.call("status")["pid"]
    with ThreadPoolExecutor() as pool:
        load = pool.submit(keep_submitting)
        try:
            with CREDENTIALS:
                restart = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            eventually(lambda: watcher.call("status")["draining"])
            waiting = [Client() for _ in range(20)]
            for client in waiting:
                client.submit("'waited'")
            expect(held.release(), value="drained")
            assert [client.result().get("value") for client in waiting] == ["waited"] * 20
            assert restart.wait(PATIENCE) == 0
        finally:
            finished.set()
        load.result()
    assert set(values) == {42} and status()["pid"] != supervisor
    return f"{len(values) + len(waiting) + 1} jobs"


@contextlib.contextmanager
def unit_changed(*settings):
    DROP_IN.parent.mkdir(exist_ok=True)
    DROP_IN.write_text("\n".join(["[Service]", *settings, ""]))
    run("systemctl", "daemon-reload")
    try:
        yield
    finally:
        DROP_IN.unlink()
        run("systemctl", "daemon-reload")


@check("a reload applies the file and harms no job, and a bad file fails it and changes nothing")
def _():
    job, supervisor = HeldJob("'unharmed'"), status()["pid"]
    with configured("pool.warm = 3"):
        run("systemctl", "reload", "sandboxd")
        expect(status()["pool"], warm=3)
        write_config("pool.warm = 5", "pool.wram = 1")
        assert run("systemctl", "reload", "sandboxd", check=False).returncode != 0
        expect(status()["pool"], warm=3)
        assert service("ActiveState") == "active"
    expect(job.release(), value="unharmed")
    expect(status(), pid=supervisor)


@check("systemd's own reload leaves the delegated cgroups working")
def _():
    run("systemctl", "daemon-reload")
    client = Client()
    for _ in range(status()["pool"]["warm"] + 2):
        expect(client.execute("1", limits={"memoryMb": 64}), value=1)


@check("a restart under load drains the running job and refuses no connection")
def _():
    return expect_no_job_lost("systemctl", "restart", "sandboxd")


@check("an upgrade under load restarts the service, loses no job and keeps the configuration")
def _():
    with configured("pool.warm = 2"):
        note = expect_no_job_lost(*INSTALL)
        expect(status()["pool"], warm=2)
    return note


@check("a stopped service leaves no cgroup")
def _():
    run("systemctl", "stop", "sandboxd.service")
    assert service("Result") == "success" and not CGROUP.exists()


@check("the service does not start without delegation or without namespaces, and says why")
def _():
    for setting, reason in (
        ("Delegate=no", "cgroups are required"),
        ("RestrictNamespaces=yes", "namespaces are"),
    ):
        with unit_changed(setting, "Restart=no"):
            assert run("systemctl", "restart", "sandboxd", check=False).returncode != 0
            eventually(lambda: reason in run("journalctl", "--unit=sandboxd", "--priority=err").stdout)


@check("the first client starts the service, whose history has outlasted the earlier ones")
def _():
    run("systemctl", "stop", "sandboxd.service")
    assert run("sandboxctl", "run", "--timeout=5m", "-e", "6 * 7", user=MEMBER).stdout == "42\n"
    first = re.search(r"jobId=(\S+)", journal("jobId=")["MESSAGE"])[1]
    eventually(lambda: first in run("sandboxctl", "history", "--json", "--limit=1000").stdout)


@check("a daemon that root starts by hand uses the cgroup that it is given, and leaves it as it was")
def _():
    own, path = Path("/sys/fs/cgroup/by-hand"), "/tmp/by-hand/socket"
    own.mkdir()
    start = f"echo $$ >{own}/cgroup.procs && exec sandboxd --private --config {CONFIG} --socket {path} --state-dir /tmp"
    with subprocess.Popen(start, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemon:
        assert daemon.stdout.readline() == b"ready\n"
        client = Client("root", path)
        expect(client.call("status")["confinement"], cgroup="v2", namespaces=True)
        expect(client.execute("6 * 7"), value=42)
    assert daemon.returncode == 0 and (own / "cgroup.subtree_control").read_text() == ""
    own.rmdir()
