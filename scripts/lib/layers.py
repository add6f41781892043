"""Checks every #include against the table under "Layers" in docs/architecture.md."""

import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = ("worker/", "egress/", "supervisor/", "clients/")


def read_layers() -> list[str]:
    section = Path("docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    first_cells = re.findall(r"^\|(.*?)\|", section, re.MULTILINE)
    return [folder for cell in first_cells for folder in re.findall(r"`(\S+/)`", cell)]


def layer_of(path: str, layers: list[str]) -> str | None:
    """A folder that is not listed belongs to the nearest one above it that is."""
    return max((layer for layer in layers if path.startswith(layer)), key=len, default=None)


def may_include(user: str, used: str, layers: list[str]) -> bool:
    user_layer, used_layer = layer_of(user, layers), layer_of(used, layers)
    if user_layer is None or used_layer is None:
        return False
    crosses_programs = any(used.startswith(program) and not user.startswith(program) for program in PROGRAMS)
    return not crosses_programs and layers.index(used_layer) <= layers.index(user_layer)


def main() -> int:
    layers = read_layers()
    listing = [
        "git",
        "ls-files",
        "--cached",
        "--others",
        "--exclude-standard",
        "*.cc",
        "*.h",
        ":!tests",
        ":!packaging",
    ]
    faults = [
        f"{path} may not include {used}"
        for path in subprocess.check_output(listing, text=True).splitlines()
        for used in re.findall(r'^#include "(.+)"', Path(path).read_text(), re.MULTILINE)
        if not may_include(path, used, layers)
    ]
    for fault in faults:
        print(f"{fault}: see Layers in docs/architecture.md", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
