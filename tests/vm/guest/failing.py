import os
import signal
from pathlib import Path

from guest import CGROUP, Client, HeldJob
from guest import check, eventually, expect, journal, run, service, status, workers

# Well within the job's own limit.
HUNGRY = {"code": "new Uint8Array(400 << 20).fill(1).length", "limits": {"memoryMb": 512}}


def expect_oom_kill(victim, retryable):
    neighbour, supervisor = HeldJob("'unharmed'"), status()["pid"]
    outcome = victim.release()
    expect(outcome.get("error", outcome), code="WORKER_OOM_KILLED", exitCode=137, retryable=retryable)
    expect(journal(outcome["jobId"]), PRIORITY="3")
    expect(neighbour.release(), value="unharmed")
    assert (service("ActiveState"), service("MainPID")) == ("active", str(supervisor))


@check("a script that passes its memory limit is MEMORY, before the kernel has to act")
def _():
    outcome = Client().execute(
        "const all = []; for (;;) all.push(new Array(1e5).fill(1));", limits={"memoryMb": 32}
    )
    expect(outcome["error"], code="MEMORY", isSystemError=False)


@check("an OOM kill at the job's own cap is 137 and not retryable, and the service stays up")
def _():
    victim = HeldJob(**HUNGRY)
    (victim.cgroup / "memory.max").write_text("48M")
    expect_oom_kill(victim, retryable=False)


@check("an OOM kill at the service's MemoryMax is 137 and retryable, and the service stays up")
def _():
    victim = HeldJob(**HUNGRY)
    run("systemctl", "set-property", "--runtime", "sandboxd", "MemoryMax=300M")
    try:
        expect_oom_kill(victim, retryable=True)
    finally:
        run("systemctl", "set-property", "--runtime", "sandboxd", "MemoryMax=infinity")
    expect(HeldJob(**HUNGRY).release(), value=400 << 20)


@check("a SIGKILL from outside is not taken for an OOM kill")
def _():
    client = Client()
    client.submit("console.log('started'); for (;;);", stream=True)
    assert "started" in client.lines.readline()
    (victim,) = workers("active")
    os.kill(victim, signal.SIGKILL)
    expect(client.result()["error"], code="WORKER_CRASHED", exitCode=137, retryable=True)


@check("SIGKILL of the daemon leaves no process or cgroup, and systemd starts another")
def _():
    job, before = HeldJob("1"), status()
    tree = job.cgroup.parent
    pids = [process["pid"] for process in before["workers"] + before["templates"]]
    os.kill(before["pid"], signal.SIGKILL)
    assert job.client.lines.readline() == ""
    expect(Client().execute("6 * 7"), value=42)
    assert status()["pid"] != before["pid"]
    assert [pid for pid in pids if Path(f"/proc/{pid}").exists()] == []
    assert not tree.exists() and len(list(CGROUP.glob("sandboxd-*"))) == 1


@check("the watchdog is fed, and replaces a daemon whose event loop has stopped")
def _():
    supervisor, fed = status()["pid"], service("WatchdogTimestampMonotonic")
    eventually(lambda: service("WatchdogTimestampMonotonic") != fed)
    assert service("MainPID") == str(supervisor)
    os.kill(supervisor, signal.SIGSTOP)
    expect(Client().execute("6 * 7"), value=42)
    assert status()["pid"] != supervisor
    journal("Watchdog timeout")
