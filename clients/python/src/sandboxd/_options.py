"""The keyword options of the public methods, and the parameters that they become."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Any, Literal, TypeAlias, TypedDict

from ._outcome import LogEntry, camel_case
from ._typed import ApprovalRequest, Denial

Tool: TypeAlias = Callable[..., object]
# Of functions, or of more such mappings. To mypy, a dict of unlike functions is a dict of objects.
Tools: TypeAlias = Mapping[str, object]
Approve: TypeAlias = Callable[[ApprovalRequest], bool | Denial | Awaitable[bool | Denial]]
Content: TypeAlias = str | bytes | bytearray | memoryview
Path: TypeAlias = str | os.PathLike[str]
Settings: TypeAlias = Mapping[str, str | int | float | bool]
Language = Literal["javascript", "typescript", "python", "shell"]


class Limits(TypedDict, total=False):
    """A job's limits. One that is left out, or None, is the daemon's default."""

    timeout_ms: int | None
    tool_wait_ms: int | None
    cpu_ms: int | None
    memory_mb: int | None
    max_result_bytes: int | None
    max_log_bytes: int | None
    max_tool_calls: int | None
    max_write_bytes: int | None
    max_requests: int | None
    max_response_bytes: int | None
    approval_wait_ms: int | None


class Environment(TypedDict, total=False):
    """What a script finds around it. A job's `env` is laid over its defaults, variable by variable."""

    env: Mapping[str, str] | None
    time_zone: str | None
    locale: str | None
    network: str | None


class Runtime(TypedDict, total=False):
    """`python` and `shell` choose the profile of that name, unless `profile` names one that extends it."""

    language: Language | None
    profile: str | None


class Terms(Limits, Environment, Runtime, total=False):
    """What a sandbox or a session can settle for all of its jobs."""

    tenant: str | None


class SandboxTerms(Terms, total=False):
    """What a sandbox can settle. Sessions ignore `isolation`."""

    isolation: Literal["process", "tenant"] | None


class JobOptions(Limits, Environment, Runtime, total=False):
    """The options of a job in a session."""

    globals: Mapping[str, object] | None
    files: Mapping[str, Content] | Mapping[PurePath, Content] | None
    collect: Iterable[Path] | None
    tools: Tools | None
    approve: Approve | None
    on_event: Callable[[LogEntry], object] | None
    form: Literal["auto", "body", "repl"] | None


class ExecuteOptions(JobOptions, total=False):
    """The options of a job."""

    isolation: Literal["process", "tenant"] | None
    tenant: str | None


class DescribeOptions(Limits, Environment, total=False):
    """What the jobs will ask for. `tool_search` names a tool with which the model can search `tools`."""

    language: Language | None
    tools: Tools | None
    tool_search: str | None


class SearchOptions(Runtime, total=False):
    """The language of the declarations, and the most tools to give."""

    limit: int | None


class SessionOptions(Terms, total=False):
    """The options of a session."""

    idle_timeout_ms: int | None
    workspace: str | None


def check_options(options: Mapping[str, Any], kind: type) -> None:
    """Raises TypeError for a mistake in the calling program, as Python does for its own arguments."""
    for name in options:
        if name not in kind.__annotations__:
            raise TypeError(f"unknown option {name!r}; the options are {', '.join(kind.__annotations__)}")
    if not isinstance(options.get("files") or {}, Mapping):
        raise TypeError("files must be a mapping from paths to text or bytes")
    if isinstance(options.get("collect"), str | os.PathLike):
        raise TypeError("collect must be a list of paths, not one path")
    for name in ("on_event", "approve"):
        if options.get(name) is not None and not callable(options[name]):
            raise TypeError(f"{name} is not callable")


def over(defaults: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**defaults, **options}
    if isinstance(defaults.get("env"), Mapping) and isinstance(options.get("env"), Mapping):
        merged["env"] = {**defaults["env"], **options["env"]}
    return merged


def to_params(options: Mapping[str, Any]) -> dict[str, Any]:
    """All but `tools`, whose entries depend on the method."""
    params: dict[str, Any] = {}
    for name, value in options.items():
        if value is None or name in ("tools", "approve"):
            continue
        if name in Limits.__annotations__:
            params.setdefault("limits", {})[camel_case(name)] = value
        elif name == "files":
            params["files"] = {os.fspath(path): content for path, content in value.items()}
        elif name == "collect":
            params["collect"] = [os.fspath(path) for path in value]
        elif name == "on_event":
            params["stream"] = True
        else:
            params[camel_case(name)] = value
    return params
