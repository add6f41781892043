"""Run untrusted JavaScript in sandboxd, from threads (`Sandbox`) or asyncio (`AsyncSandbox`)."""

from ._async import AsyncFiles, AsyncSandbox, AsyncSession
from ._mcp import mcp_tools
from ._options import (
    DescribeOptions,
    ExecuteOptions,
    JobOptions,
    Limits,
    SandboxTerms,
    SearchOptions,
    SessionOptions,
    Terms,
    Tool,
    Tools,
)
from ._outcome import Failure, LogEntry, Outcome, SandboxError, Stats, Success
from ._session import FileEntry
from ._sync import Files, Sandbox, Session
from ._typed import ApprovalRequest, Denial, ToolError, ToolOptions, TypedTool, tool

__version__ = "0.2.0"

__all__ = [
    "ApprovalRequest",
    "AsyncFiles",
    "AsyncSandbox",
    "AsyncSession",
    "Denial",
    "DescribeOptions",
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
    "SearchOptions",
    "Session",
    "SessionOptions",
    "Stats",
    "Success",
    "Terms",
    "Tool",
    "ToolError",
    "ToolOptions",
    "Tools",
    "TypedTool",
    "mcp_tools",
    "tool",
]
