#!/usr/bin/env python
"""Compares the tarball's SBOM and licences with what it holds, and with what the build starts from."""

import io
import json
import re
import sys
import tarfile
import zipfile
from pathlib import Path
from urllib.parse import unquote

packages = Path(sys.argv[1])
if not packages.exists():
    print("packages are made from the conda-forge toolchain")
    sys.exit(77)

with tarfile.open(next(packages.glob("*-linux-*.tar"))) as archive:
    files = {
        item.name.split("/", 1)[1]: archive.extractfile(item).read() for item in archive if item.isfile()
    }


def licence(name):
    return files[f"share/doc/sandboxd/licenses/{name}"].decode()


def listed(kind):
    return {(c["name"], c["version"]) for c in components if c["purl"].startswith(f"pkg:{kind}/")}


sbom = json.loads(files["share/doc/sandboxd/sbom.cdx.json"])
components = sbom["components"]
assert "licenses" not in sbom["metadata"]["component"]
for component in components:
    assert f"/{component['name']}@{component['version']}" in unquote(component["purl"]), component

# Each library is a conda package's, except sandboxd's own modules.
index = licence("INDEX")
assert listed("conda") == set(re.findall(r"^(\S+) (\S+) \(\w+\):", index, re.MULTILINE))
for name in (name.removeprefix("lib/sandboxd/") for name in files if name.startswith("lib/sandboxd/lib")):
    assert f"\n  {name}\n" in index, f"{name} has no licence"
for name, _ in listed("conda"):
    has_text = any(file.startswith(f"share/doc/sandboxd/licenses/{name}/") for file in files)
    assert has_text or name == "libsqlite", name
assert "GNU GENERAL PUBLIC LICENSE" in licence("libstdcxx/COPYING3")
assert "V8 project" in licence("nodejs/LICENSE")

# Each dependency that the profiles' sources name is listed.
notices = licence("guest-libraries/THIRD_PARTY_LICENSES.txt") + licence("profiles/THIRD_PARTY_LICENSES.txt")
sections = {tuple(text.split()[:2]): text for text in notices.split(f"\n\n{'-' * 80}\n\n")}
for package in listed("npm"):
    assert len(sections[package]) > 300, sections[package]
manifest = json.loads(Path("worker/profiles/package.json").read_text())
folders = [path for path in Path("worker/profiles").iterdir() if path.name != "node_modules"]
scripts = [
    file for path in folders for file in (path, *path.rglob("*")) if file.suffix in (".js", ".cjs", ".mjs")
]
sources = "".join(file.read_text() for file in scripts)
wanted = {item for item in manifest["devDependencies"].items() if re.search(f'["/]{item[0]}["/]', sources)}
assert len(wanted) > 10
assert wanted <= listed("npm"), wanted - listed("npm")
# One of the guest's, and one that is hidden inside JSZip's build.
assert {"whatwg-url", "immediate"} <= {name for name, _ in listed("npm")}
pyodide = sections["pyodide", manifest["devDependencies"]["pyodide"]]
assert "Mozilla Public License Version 2.0" in pyodide
assert "Exhibit B" in pyodide

library = zipfile.ZipFile(io.BytesIO(files["share/sandboxd/profiles/python/library.zip"]))
distributions = set(
    re.findall(r"^packages/(\w+)-(\S+)\.dist-info/METADATA", "\n".join(library.namelist()), re.M)
)
assert len(distributions) > 10
assert listed("pypi") == {(name.lower().replace("_", "-"), version) for name, version in distributions}
for _, version in listed("pypi") | listed("generic"):
    assert f" {version}\n" in licence("profiles/python/LICENSES.txt"), version
print(len(components), "components")
