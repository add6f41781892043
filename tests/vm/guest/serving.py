import json
import os
import pwd
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from guest import CGROUP, MEMBER, OUTSIDER, Client, HeldJob
from guest import check, configured, eventually, expect, journal, run, service, status


@check("a member of the group runs a job, and may not administer")
def _():
    done = run("sandboxctl", "run", "--timeout=5m", "-e", "6 * 7", user=MEMBER)
    assert (done.stdout, done.stderr) == ("42\n", "")
    expect(Client().call("reload")["error"], code="FORBIDDEN")


@check("a user outside the group is refused")
def _():
    done = run("sandboxctl", "run", "-e", "6 * 7", user=OUTSIDER, check=False)
    assert (done.returncode, done.stdout) == (3, "") and "permission" in done.stderr.lower(), done


@check("the kernel shows a worker unprivileged, filtered, without files and in a capped cgroup of its own")
def _():
    expect(status()["confinement"], seccomp=True, rlimits=True, cgroup="v2", namespaces=True)
    job = HeldJob("1")
    process, supervisor = Path(f"/proc/{job.worker}"), Path("/proc", service("MainPID"))
    facts = {line.split()[0][:-1]: line.split()[-1] for line in (process / "status").read_text().splitlines()}
    expect(facts, Uid=str(pwd.getpwnam("sandboxd").pw_uid), Seccomp="2", NoNewPrivs="1", CapEff="0" * 16)
    for kind in "user", "mnt", "net", "ipc", "uts":
        assert os.readlink(process / "ns" / kind) != os.readlink(supervisor / "ns" / kind), kind
    assert os.listdir(process / "root") == []

    assert CGROUP in job.cgroup.parents
    files = "cgroup.procs", "pids.max", "cpu.max", "memory.swap.max", "memory.max"
    *caps, memory = [(job.cgroup / name).read_text().strip() for name in files]
    assert caps == [str(job.worker), "1", "100000 100000", "0"], caps
    assert 128 << 20 < int(memory) < 384 << 20, memory
    expect(job.release(), value=1)


@check("compiled code, WebAssembly and Intl work under the unit's restrictions")
def _():
    code = """async () => {
      let sum = 0;
      for (let i = 0; i < 3e6; i++) sum += i % 3;
      const answer = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 127, 3, 2, 1, 0,
                      7, 5, 1, 1, 102, 0, 0, 10, 6, 1, 4, 0, 65, 42, 11];
      const { instance } = await WebAssembly.instantiate(new Uint8Array(answer));
      return [sum.toLocaleString("de-DE"), instance.exports.f()];
    }"""
    expect(Client().execute(code), value=["3.000.000", 42])


@check("a session writes and replaces a file under the unit's restrictions, and it goes with the session")
def _():
    client, store = Client(), Path("/var/lib/sandboxd/workspaces-v1")
    session = client.call("session.open")["session"]
    expect(client.call("file.write", session=session, path="out/note", content="one"), size=3)
    code = 'const fs = require("fs"); fs.writeFileSync("out/note", fs.readFileSync("out/note") + ", two")'
    expect(client.execute(code, session=session), ok=True)
    (note,) = store.glob("*/*/out/note")
    assert note.read_text() == "one, two"
    expect(client.call("session.close", session=session), closed=True)
    eventually(lambda: not note.parent.parent.exists())


@check("Python works from the installed package")
def _():
    code = "import yaml\nyaml.safe_load('[6, 7]')"
    expect(Client().execute(code, language="python"), value=[6, 7])


@check("the shell works from the installed package")
def _():
    outcome = Client().execute("seq 6 7 > a; paste -s -d x a", language="shell")
    assert outcome["ok"] and "6x7" in json.dumps(outcome), outcome


@check("a DuckDB query works from the installed package")
def _():
    code = 'require("duckdb").query("select sum(n)::int as total from range(10) t(n)")'
    expect(Client().execute(code, profile="data"), value=[{"total": 45}])


class Greeter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(204)
        self.end_headers()


@check("the broker reaches the network under the unit's restrictions, and a worker does not")
def _():
    with HTTPServer(("127.0.0.1", 0), Greeter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        code = f'fetch("{origin}").then((response) => response.status, (error) => error.code)'
        rules = f'users = ["{MEMBER}"]', f'allow = ["{origin}"]', 'allow_private = ["127.0.0.1"]'
        with configured("[networks.local]", *rules):
            run("systemctl", "reload", "sandboxd")
            expect(Client().execute(code, network="local"), value=204)
            expect(Client().execute(code), value="NETWORK_DENIED")
            broker = Path(f"/proc/{status()['broker']['pid']}/status").read_text()
            assert "Seccomp:\t2" in broker and "NoNewPrivs:\t1" in broker, broker

            # Even the worker of a job with a network is in a namespace of its own, with no address.
            job = HeldJob(code, network="local")
            assert "127.0.0.1" in Path(f"/proc/{status()['broker']['pid']}/net/fib_trie").read_text()
            assert Path(f"/proc/{job.worker}/net/fib_trie").read_text().strip() == ""
            expect(job.release(), value=204)
        server.shutdown()


@check("doctor finds nothing to mend, and tells an outsider about the group")
def _():
    run("sandboxctl", "doctor")
    done = run("sandboxctl", "doctor", user=OUTSIDER, check=False)
    assert done.returncode != 0 and "sandboxd-clients" in done.stdout, done


@check("the journal has each record's priority, and a client's text forges none")
def _():
    forgery = "x\n<0>forged"
    for format in "text", "json":
        with configured(f'log.format = "{format}"'):
            run("systemctl", "reload", "sandboxd")
            done = journal(Client().execute("1")["jobId"])
            failed = journal(Client().execute("throw data", data=forgery, profile=forgery)["jobId"])
        assert (done["PRIORITY"], failed["PRIORITY"]) == ("6", "4")
        assert "\\n<0>forged" in failed["MESSAGE"], failed
    expect(json.loads(done["MESSAGE"]), level="info", message="job done")
    assert run("journalctl", "--quiet", "--unit=sandboxd", "--priority=crit").stdout == ""
