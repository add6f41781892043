import re
import shutil
from pathlib import Path

from guest import INSTALL, MEMBER, OUTSIDER, check, run, service, write_config


@check("the package installs, and its units are enabled and running")
def _():
    write_config()
    run(*INSTALL)
    assert service("ActiveState") == "active"
    assert (
        run("systemctl", "is-enabled", "sandboxd.service", "sandboxd.socket").stdout.split()
        == ["enabled"] * 2
    )
    assert service("StatusText") == "Serving"
    if not Path("/home", MEMBER).exists():
        run("useradd", "--create-home", "--groups=sandboxd-clients", MEMBER)
        run("useradd", OUTSIDER)


@check("systemd finds no fault in the units, and rates the service's exposure at 2.5 or lower")
def _():
    assert run("systemd-analyze", "verify", "--man=no", "sandboxd.service", "sandboxd.socket").stderr == ""
    report = run("systemd-analyze", "security", "--no-pager", "sandboxd.service").stdout
    exposure = float(re.search(r"Overall exposure level for sandboxd.service: ([\d.]+)", report)[1])
    assert exposure <= 2.5, report
    return exposure


@check("the AppArmor profile does not fail the service of AppArmor 3, which cannot parse it")
def _():
    shutil.copy("/etc/apparmor.d/sandboxd-worker", "/tmp/enabled")
    assert run("apparmor_parser", "--skip-kernel-load", "/tmp/enabled", check=False).returncode != 0
    run("systemctl", "restart", "apparmor")
    assert run("systemctl", "is-active", "apparmor").stdout == "active\n"
