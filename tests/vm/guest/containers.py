"""The OCI image under crun, on cgroup v2. Each container's cgroup is a scope that systemd delegates."""

import contextlib
import functools
import json
import os
import subprocess
from pathlib import Path

from guest import PATIENCE, cgroup_of, check, eventually, expect, run

BUNDLE = Path("/tmp/bundle")
CRUN = "crun", "--cgroup-manager=disabled"
USER = 65532


@functools.cache
def unpack():
    """Gives the image's settings."""
    layout = BUNDLE / "layout"
    layout.mkdir(parents=True)
    (BUNDLE / "rootfs").mkdir()
    run("tar", "-xf", "/payload/image.tar", "-C", layout)
    os.remove("/payload/image.tar")
    (manifest,) = json.loads((layout / "manifest.json").read_text())
    for layer in manifest["Layers"]:
        run("tar", "-xf", layout / layer, "--numeric-owner", "-C", BUNDLE / "rootfs")
        os.remove(layout / layer)
    return json.loads((layout / manifest["Config"]).read_text())["config"]


def write_bundle(user, capabilities):
    image = unpack()
    (BUNDLE / "config.json").unlink(missing_ok=True)
    run("crun", "spec", "--bundle", BUNDLE)
    config = json.loads((BUNDLE / "config.json").read_text())
    patient = [f"--set=pool.{step}_timeout={PATIENCE}s" for step in ("start", "queue")]
    config["process"].update(
        terminal=False,
        args=[*image["Entrypoint"], "--set=pool.warm=2", *patient],
        env=image["Env"],
        user={"uid": user, "gid": user},
        capabilities=dict.fromkeys(("bounding", "effective", "permitted"), capabilities),
    )
    (cgroups,) = (mount for mount in config["mounts"] if mount["type"] == "cgroup")
    cgroups["options"].remove("ro")
    for place in "/run/sandboxd", "/var/lib/sandboxd", "/tmp":
        options = [f"uid={USER}", "mode=0770"]
        config["mounts"].append(
            {"type": "tmpfs", "source": "tmpfs", "destination": place, "options": options}
        )
    assert {"type": "cgroup"} in config["linux"]["namespaces"]
    config["linux"].update(seccomp=json.loads(Path("/payload/seccomp.json").read_text()), resources={})
    (BUNDLE / "config.json").write_text(json.dumps(config))


@contextlib.contextmanager
def container(user, capabilities):
    """With the shipped seccomp profile, and a writable cgroup that `user` owns. Gives a way to run sandboxctl."""
    write_bundle(user, capabilities)
    name, log = f"as-{user}", BUNDLE / "log"
    scope = "systemd-run", "--quiet", "--scope", "--property=Delegate=yes"

    def state():
        return json.loads(run(*CRUN, "state", name).stdout)

    def sandboxctl(*arguments, check=True):
        return run(*CRUN, "exec", f"--user={user}:{user}", name, "sandboxctl", *arguments, check=check)

    try:
        with log.open("w") as output:
            command = *scope, *CRUN, "create", "--bundle", BUNDLE, name
            subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, check=True)
        for file in ".", "cgroup.procs", "cgroup.subtree_control", "cgroup.threads":
            os.chown(cgroup_of(state()["pid"]) / file, user, user)
        run(*CRUN, "start", name)
        eventually(lambda: "listening" in log.read_text() or state()["status"] != "running")
        yield sandboxctl
        run(*CRUN, "kill", name, "TERM")
        eventually(lambda: state()["status"] == "stopped")
    except Exception:
        print(log.read_text())
        raise
    finally:
        run(*CRUN, "delete", "--force", name, check=False)


def expect_every_layer(sandboxctl):
    layers = json.loads(sandboxctl("status", "--json").stdout)["confinement"]
    expect(layers, seccomp=True, rlimits=True, cgroup="v2", namespaces=True)
    assert sandboxctl("run", "--timeout=5m", "-e", "6 * 7").stdout == "42\n"
    sandboxctl("doctor")


@check("the image has every layer as its own user, without capabilities, in a cgroup that this user owns")
def _():
    with container(USER, []) as sandboxctl:
        expect_every_layer(sandboxctl)


@check("the image has every layer as root, with three capabilities and a writable cgroup")
def _():
    with container(0, ["CAP_SETUID", "CAP_SETGID", "CAP_KILL"]) as sandboxctl:
        expect_every_layer(sandboxctl)
