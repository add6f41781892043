"""Compiles the standard library and /packages into /tmp/library.zip. build_library.mjs runs it."""

import importlib.metadata
import importlib.util
import json
import marshal
import sys
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

# Those that environment.yml lists for this profile, and what they import.
DISTRIBUTIONS = """
    beautifulsoup4 certifi charset_normalizer et_xmlfile idna jinja2 markupsafe openpyxl python_dateutil
    pyyaml requests six soupsieve tabulate typing_extensions tzdata urllib3
"""
# Each package that has native code works without it.
LEFT_OUT = (".so", ".pyc", ".pyi", ".c", ".pyx", "py.typed", "RECORD", "direct_url.json")
# As HOME in library.js.
HOME = "/.python"
UNCHECKED_HEADER = importlib.util.MAGIC_NUMBER + b"\x01" + bytes(11)


def files() -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile("/lib/python{}{}.zip".format(*sys.version_info)) as standard:
        for name in standard.namelist():
            if not name.endswith("/"):
                yield f"lib/{name}", standard.read(name)
    for distribution in distributions():
        for path in distribution.files or []:
            if path.parts[0] not in ("..", "_yaml") and not path.name.endswith(LEFT_OUT):
                yield f"packages/{path}", path.read_binary()


def distributions() -> list[importlib.metadata.Distribution]:
    find = importlib.metadata.Distribution.discover
    return [next(iter(find(name=name, path=["/packages"]))) for name in DISTRIBUTIONS.split()]


def notice(distribution: importlib.metadata.Distribution) -> str:
    texts = [path.read_text() for path in distribution.files or [] if path.name.startswith("LICEN")]
    if not texts:
        raise SystemExit(f"the package {distribution.name} has no licence file")
    return "\n\n".join([f"{distribution.name} {distribution.version}", *texts])


def component(distribution: importlib.metadata.Distribution) -> dict[str, object]:
    """Its entry for the packages' SBOM, in the form of CycloneDX."""
    metadata, name = distribution.metadata, distribution.name.lower().replace("_", "-")
    if "License-Expression" in metadata:
        licence: dict[str, object] = {"expression": metadata["License-Expression"]}
    else:
        classified = [line for line in metadata.get_all("Classifier", []) if line.startswith("License ::")]
        names = [line.split(" :: ")[-1] for line in classified] or [metadata["License"]]
        licence = {"license": {"name": ", ".join(names)}}
    version = distribution.version
    return {"name": name, "version": version, "purl": f"pkg:pypi/{name}@{version}", "licenses": [licence]}


warnings.simplefilter("ignore", SyntaxWarning)
# Nothing is compressed, so that a template can use the files where they lie.
with zipfile.ZipFile("/tmp/library.zip", "w") as library:
    for name, content in files():
        if name.endswith(".py"):
            code = compile(content, f"{HOME}/{name}", "exec", dont_inherit=True)
            name, content = f"{name}c", UNCHECKED_HEADER + marshal.dumps(code)
        library.writestr(zipfile.ZipInfo(name), content)

with open("/tmp/LICENSES.txt", "w") as licences:
    heading = "The profile python includes these packages. ../THIRD_PARTY_LICENSES.txt has Pyodide itself."
    cpython = f"CPython {sys.version.split()[0]}\n\n{sys.copyright}\n\n{Path('/tmp/LICENSE.txt').read_text()}"
    licences.write(f"\n\n{'-' * 80}\n\n".join([heading, cpython, *map(notice, distributions())]))

version = sys.version.split()[0]
interpreter = {
    "name": "cpython",
    "version": version,
    "purl": f"pkg:generic/cpython@{version}",
    "licenses": [{"expression": "Python-2.0"}],
}
Path("/tmp/components.json").write_text(json.dumps([interpreter, *map(component, distributions())]))
