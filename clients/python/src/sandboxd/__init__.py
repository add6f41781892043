"""Run untrusted JavaScript in sandboxd, from threads (`Sandbox`) or asyncio (`AsyncSandbox`)."""

from ._async import AsyncFiles, AsyncSandbox, AsyncSession
from ._options import ExecuteOptions, JobOptions, Limits, SandboxTerms, SessionOptions, Terms, Tool
from ._outcome import Failure, LogEntry, Outcome, SandboxError, Stats, Success
from ._session import FileEntry
from ._sync import Files, Sandbox, Session
from ._tools import ToolError

__version__ = "0.2.0"

__all__ = [
    "AsyncFiles",
    "AsyncSandbox",
    "AsyncSession",
    "ExecuteOptions",
    "Failure",
    "FileEntry",
    "Files",
    "JobOptions",
    "Limits",
    "LogEntry",
    "Outcome",
    "Sandbox",
    "SandboxError",
    "SandboxTerms",
    "Session",
    "SessionOptions",
    "Stats",
    "Success",
    "Terms",
    "Tool",
    "ToolError",
]
