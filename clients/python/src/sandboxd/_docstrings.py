"""Finds the descriptions of a function's parameters in its docstring."""

from __future__ import annotations

import re
import textwrap

# A heading and the indented lines beneath it; or an underlined heading, up to the next one.
_GOOGLE = re.compile(r"^(?:Args|Arguments|Parameters|Keyword Args):\n((?:[ \t]+.*\n|\n)+)", re.MULTILINE)
_NUMPY = re.compile(r"^Parameters\n-+\n((?:(?!.*\n-{3,}\n).*\n)+)", re.MULTILINE)
_CONTINUED = r"(.*\n(?:[ \t]+.*\n)*)"
_GOOGLE_ENTRY = re.compile(r"^\**(\w+)(?: \(.*?\))?:" + _CONTINUED, re.MULTILINE)
_NUMPY_ENTRY = re.compile(r"^\**(\w+).*" + _CONTINUED, re.MULTILINE)
_SPHINX_ENTRY = re.compile(r"^:param (?:[^:\n]* )?(\w+):" + _CONTINUED, re.MULTILINE)
_SPHINX_TYPE = re.compile(r"^:r?type\b" + _CONTINUED, re.MULTILINE)


def split_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """Gives the rest of it, and each parameter's text. It reads Google's, NumPy's and Sphinx's styles."""
    rest = docstring + "\n"
    entries = _SPHINX_ENTRY.findall(rest)
    rest = _SPHINX_TYPE.sub("", _SPHINX_ENTRY.sub("", rest))
    for section, entry in ((_GOOGLE, _GOOGLE_ENTRY), (_NUMPY, _NUMPY_ENTRY)):
        for body in section.findall(rest):
            entries += entry.findall(textwrap.dedent(body))
        rest = section.sub("", rest)
    return rest.strip(), {name: " ".join(text.split()) for name, text in entries}
