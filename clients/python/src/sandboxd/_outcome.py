"""What a job ends with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import Any, Literal, TypeAlias


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


@dataclass(frozen=True)
class LogEntry:
    """One `console` call, or a `reportStatus`, which has the level "status" and a `kind`."""

    level: str
    message: str
    kind: str | None = None


@dataclass(frozen=True)
class Stats:
    """What a job used. What could not be measured is None."""

    wall_ms: float | None = None
    cpu_ms: float | None = None
    queue_ms: float | None = None
    tool_wait_ms: float | None = None
    tool_calls: int | None = None
    heap_mb: float | None = None
    peak_memory_mb: float | None = None
    # Only with isolation="tenant": whether an earlier job had used its process.
    reused: bool | None = None
    requests: int | None = None
    # Only where a tool call waited for approval.
    approval_wait_ms: float | None = None


class SandboxError(Exception):
    """Why a job or a request failed. Judge an unknown `code` by `is_system_error` and `retryable`."""

    name: str | None = None
    line: int | None = None
    column: int | None = None
    source_line: str | None = None
    stack: str | None = None
    exit_code: int | None = None
    signal: str | None = None

    # The outcome's, for callers of `run`.
    job_id: str | None = None
    logs: Sequence[LogEntry] = ()
    stats: Stats = Stats()
    state_reset: bool = False
    files: Mapping[str, bytes] = MappingProxyType({})

    def __init__(
        self,
        code: str,
        message: str,
        *,
        is_system_error: bool = False,
        retryable: bool = False,
        hint: str | None = None,
    ) -> None:
        # Unpickling passes these two to the constructor, and restores the other attributes afterwards.
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.is_system_error = self.isSystemError = is_system_error
        self.retryable = retryable
        self.hint = hint

    def __str__(self) -> str:
        name = f"{self.name}: " if self.name else ""
        place = f" (line {self.line})" if self.line else ""
        hint = f"\nHint: {self.hint}" if self.hint else ""
        return f"{self.code}: {name}{self.message}{place}{hint}"


@dataclass(frozen=True, kw_only=True)
class _Report:
    job_id: str | None = None
    logs: Sequence[LogEntry] = ()
    logs_truncated: bool = False
    state_reset: bool = False
    stats: Stats = Stats()
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False, hash=False)


@dataclass(frozen=True, kw_only=True)
class Success(_Report):
    """The outcome of a job that gave a value."""

    ok: Literal[True] = field(default=True, init=False)
    value: Any


@dataclass(frozen=True, kw_only=True)
class Failure(_Report):
    """The outcome of a job that failed, or never ran."""

    ok: Literal[False] = field(default=False, init=False)
    error: SandboxError

    def __bool__(self) -> Literal[False]:
        return False


Outcome: TypeAlias = Success | Failure

USE_A_URL = "Run sandboxd in a container or on another machine, and pass `url` and `token`."

_STAT_KEYS = {stat.name: camel_case(stat.name) for stat in fields(Stats)}
_ERROR_DETAILS = ("name", "line", "column", "source_line", "stack", "hint", "exit_code", "signal")


def unavailable(message: str, hint: str | None = None, *, retryable: bool) -> SandboxError:
    return SandboxError("UNAVAILABLE", message, is_system_error=True, retryable=retryable, hint=hint)


def read_log_entry(entry: Mapping[str, Any]) -> LogEntry:
    return LogEntry(entry.get("level", "log"), entry.get("message", ""), entry.get("kind"))


def read_error(sent: Mapping[str, Any]) -> SandboxError:
    error = SandboxError(
        sent.get("code", "INTERNAL"),
        sent.get("message", ""),
        is_system_error=bool(sent.get("isSystemError", True)),
        retryable=bool(sent.get("retryable")),
    )
    for detail in _ERROR_DETAILS:
        setattr(error, detail, sent.get(camel_case(detail)))
    if error.code == "UNAVAILABLE" and not error.hint:
        error.hint = "Try again shortly. If it lasts, `sandboxctl status` and the daemon's log say why."
    return error


def read_outcome(result: Mapping[str, Any]) -> Outcome:
    stats = result.get("stats") or {}
    report: dict[str, Any] = {
        "job_id": result.get("jobId"),
        "logs": [read_log_entry(entry) for entry in result.get("logs") or ()],
        "state_reset": bool(result.get("stateReset")),
        "files": result.get("files") or {},
        "stats": Stats(**{name: stats.get(key) for name, key in _STAT_KEYS.items()}),
    }
    logs_truncated = bool(result.get("logsTruncated"))
    if result.get("ok"):
        return Success(value=result.get("value"), logs_truncated=logs_truncated, **report)
    error = read_error(result.get("error") or {})
    vars(error).update(report)
    return Failure(error=error, logs_truncated=logs_truncated, **report)


def value_of(outcome: Outcome) -> Any:
    if outcome.ok:
        return outcome.value
    raise outcome.error
