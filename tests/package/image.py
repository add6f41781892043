#!/usr/bin/env python
"""Runs the image under an OCI runtime, with the arguments, user and mounts of each shipped manifest.

umoci unpacks it, and so checks its digests. Each container has its own network.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml

MANIFESTS = Path("packaging/containers")
SECCOMP = json.loads((MANIFESTS / "seccomp.json").read_text())
# Stands in for the runtimes' default profiles, which refuse these calls.
WITHOUT_NAMESPACES = {**SECCOMP, "syscalls": [r for r in SECCOMP["syscalls"] if "unshare" not in r["names"]]}
TOKEN = "0123456789abcdef" * 4


def skip_unless(condition, reason):
    if not condition:
        print(reason)
        sys.exit(77)


def run(*command, check=True):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert not check or done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def bind(source, destination, *options):
    return {"type": "bind", "source": str(source), "destination": destination, "options": ["bind", *options]}


def new_folder(mode, user, group):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    os.chown(folder, user, group)
    folder.chmod(mode)
    return folder


class Container:
    def __init__(self, name):
        self.name = name

    def exec(self, *command, user=None, check=True):
        return run(*runtime, "exec", f"--user={user or image['User']}", self.name, *command, check=check)

    def value(self, code, *options, user=None):
        return self.exec("sandboxctl", "run", "--timeout=2m", *options, "-e", code, user=user).stdout

    def layers(self):
        return json.loads(self.exec("sandboxctl", "status", "--json").stdout)["confinement"]

    def get(self, port, path):
        pid = json.loads(run(*runtime, "state", self.name).stdout)["pid"]
        code = (
            f"import http.client as h; c = h.HTTPConnection('127.0.0.1', {port}); c.request('GET', '{path}')"
        )
        command = "nsenter", f"--net=/proc/{pid}/ns/net", sys.executable, "-Sc"
        return int(run(*command, f"{code}; print(c.getresponse().status)").stdout)


@contextlib.contextmanager
def started(name, args, mounts, probe, seccomp, groups=()):
    config = json.loads(unpacked_config)
    config["process"].update(terminal=False, capabilities={}, noNewPrivileges=True, rlimits=[])
    config["process"]["args"] += [*args, "--set=pool.start_timeout=2m", "--set=pool.queue_timeout=2m"]
    config["process"]["user"]["additionalGids"] = list(groups)
    config["root"]["readonly"] = True
    config["mounts"] = [m for m in config["mounts"] if m["destination"] not in image["Volumes"]] + mounts
    config["linux"].update(seccomp=seccomp, resources={}, cgroupsPath=f"image-test-{os.getpid()}")
    (bundle / "config.json").write_text(json.dumps(config))

    container, log = Container(name), scratch / f"{name}.log"
    command = *runtime, "run", "--bundle", bundle, name
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        while container.exec(*probe, check=False).returncode != 0:
            assert process.poll() is None, "the container ended"
            time.sleep(0.1)
        yield container
        run(*runtime, "kill", name, image["StopSignal"])
        assert process.wait() == 0
    finally:
        run(*runtime, "delete", "--force", name, check=False)
        process.wait()
        print(log.read_text())


def from_compose(seccomp):
    service = yaml.safe_load((MANIFESTS / "compose.yaml").read_text())["services"]["sandboxd"]
    token = scratch / "token"
    token.write_text(f"{TOKEN}\n")
    token.chmod(0o644)
    mounts = [bind(token, f"/run/secrets/{name}", "ro") for name in service["secrets"]]
    for place, options in (entry.split(":") for entry in service["tmpfs"]):
        options = ["noexec", *options.split(",")]
        mounts.append({"type": "tmpfs", "source": "tmpfs", "destination": place, "options": options})
    for place in (entry.split(":")[1] for entry in service["volumes"]):
        # Docker gives a new volume the owner and the mode of the image's folder.
        folder = (bundle / f"rootfs{place}").stat()
        mounts.append(bind(new_folder(folder.st_mode, folder.st_uid, folder.st_gid), place))
    return started("compose", service["command"], mounts, health_check, seccomp)


def from_pod(name, pod, container):
    group, volumes = pod["securityContext"]["fsGroup"], {}
    assert "{runAsUser}:{runAsGroup}".format(**container["securityContext"]) == image["User"]
    for volume in pod["volumes"]:
        # As the kubelet makes them.
        folder = volumes[volume["name"]] = new_folder(0o2777, 0, group)
        if "secret" in volume:
            (folder / "..data").write_text(TOKEN)
            (folder / "..data").chmod(volume["secret"]["defaultMode"])
            (folder / "token").symlink_to("..data")
    mounts = [bind(volumes[mount["name"]], mount["mountPath"]) for mount in container["volumeMounts"]]
    probe = container["startupProbe"].get("exec", {}).get("command", health_check)
    return started(name, container["args"], mounts, probe, WITHOUT_NAMESPACES, [group])


def check_compose_with_the_seccomp_profile():
    with from_compose(SECCOMP) as container:
        remote = "--url=http://127.0.0.1:8080", "--token-file=/run/secrets/token"
        assert container.value("6 * 7", *remote) == "42\n"
        assert container.value("import json; json.dumps([6 * 7])", "--language=python") == '"[42]"\n'
        assert "42" in container.value("echo $((6 * 7)) > a; cat a", "--language=shell")
        assert "42" in container.value('require("duckdb").query("select 6 * 7")', "--profile=data")
        layers = container.layers()
        assert (layers["seccomp"], layers["namespaces"], layers["cgroup"]) == (True, True, False), layers
        doctor = container.exec("sandboxctl", "doctor", check=False)
        print(doctor.stdout)
        assert doctor.returncode == 1
        findings = set(re.findall(r"^  (\w+) +(\w+)  ", doctor.stdout, re.MULTILINE))
        assert {("proved", "namespaces"), ("proved", "seccomp"), ("missing", "cgroup")} <= findings
        assert ("proved", "job") in findings


def check_deployment():
    deployment = next(yaml.safe_load_all((MANIFESTS / "deployment.yaml").read_text()))
    pod = deployment["spec"]["template"]["spec"]
    (spec,) = pod["containers"]
    with from_pod("deployment", pod, spec) as container:
        (port,) = (port["containerPort"] for port in spec["ports"])
        remote = f"--url=http://127.0.0.1:{port}", "--token-file=/run/secrets/sandboxd/token"
        assert container.value("6 * 7", *remote) == "42\n"
        layers = container.layers()
        assert (layers["seccomp"], layers["rlimits"], layers["namespaces"]) == (True, True, False), layers

        def probes():
            kinds = "startup", "readiness", "liveness"
            return [container.get(port, spec[f"{kind}Probe"]["httpGet"]["path"]) for kind in kinds]

        assert probes() == [200, 200, 200]
        container.exec("sandboxctl", "drain")
        assert probes() == [503, 503, 200]


def check_sidecar():
    pod = yaml.safe_load((MANIFESTS / "sidecar.yaml").read_text())["spec"]
    app = pod["containers"][0]["securityContext"]["runAsUser"]
    member = f"{app}:{pod['securityContext']['fsGroup']}"
    with from_pod("sidecar", pod, pod["initContainers"][0]) as container:
        assert container.value("6 * 7", user=member) == "42\n"
        assert "FORBIDDEN" in container.exec("sandboxctl", "drain", user=member, check=False).stderr


packages = Path(sys.argv[1])
skip_unless(packages.exists(), "packages are made from the conda-forge toolchain")
# No cgroup may be made outside the test's own. On v2 only crun can make none. It refuses hosts that mix v1
# and v2, but on those runc puts a relative path beneath its own cgroup.
has_cgroup_v2 = Path("/sys/fs/cgroup/cgroup.controllers").exists()
runtime = ["crun", "--cgroup-manager=disabled"] if has_cgroup_v2 else ["runc"]
os.environ["PATH"] += ":/usr/sbin"
skip_unless(shutil.which(runtime[0]) and shutil.which("umoci"), f"{runtime[0]} and umoci are not installed")
may_mount = (
    os.geteuid() == 0 and run("unshare", "--mount", "--pid", "--fork", "true", check=False).returncode == 0
)
skip_unless(may_mount, "only root, with CAP_SYS_ADMIN, can run the container")

with tempfile.TemporaryDirectory() as temporary:
    scratch = Path(temporary)
    bundle, layout = scratch / "bundle", scratch / "layout"
    runtime.append(f"--root={scratch}/runtime")
    layout.mkdir()
    run("tar", "-xf", next(packages.glob("*-oci.tar")), "-C", layout)
    run("umoci", "unpack", f"--image={layout}:latest", bundle)
    unpacked_config = (bundle / "config.json").read_text()
    assert json.loads(unpacked_config)["process"]["user"]["uid"] != 0

    (for_docker,) = json.loads((layout / "manifest.json").read_text())
    assert all((layout / layer).exists() for layer in for_docker["Layers"])
    image = json.loads((layout / for_docker["Config"]).read_text())["config"]
    health_check = image["Healthcheck"]["Test"][1:]
    assert "pkg:conda/sysroot" in (bundle / "rootfs/usr/share/doc/sandboxd/sbom.cdx.json").read_text()

    check_compose_with_the_seccomp_profile()
    check_deployment()
    check_sidecar()
