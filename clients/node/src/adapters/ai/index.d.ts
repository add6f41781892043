import type { Experimental_SandboxSession, Experimental_ToolCallerTool, Tool } from "ai" with {
  "resolution-mode": "import",
};
import type { Approve, ErrorDetails, LogEntry, Runtime, Sandbox, Session, SessionOptions } from "../../index.js";
import type { AdapterOptions } from "../options.js";

export interface SearchToolOptions extends Runtime {
  /** The AI SDK's tools, those of `tool` from sandboxd, or functions. Those routed by `experimental_toolCallers` are added. */
  tools?: object | undefined;
}

export interface CodeToolOptions extends AdapterOptions, SearchToolOptions {
  description?: string | undefined;
  /** Decides on each call of a tool with `needsApproval`. Without it, such a call is refused. */
  approve?: Approve | undefined;
  /** Keeps variables and files between calls. */
  session?: Session | undefined;
  /** The name under which the model has a `searchTool`. Many tools are then only listed, not declared. */
  toolSearch?: string | undefined;
}

/** A fault of the script is a result. A fault of the sandbox is thrown. */
export type CodeResult = { logs: LogEntry[]; logsTruncated?: true; stateReset?: true } & (
  | { ok: true; value: unknown }
  | { ok: false; error: Pick<ErrorDetails, "code" | "name" | "message" | "line" | "sourceLine" | "hint"> }
);

/** A tool with which the model runs code. It is also a local tool caller. */
export function codeTool(
  sandbox: Sandbox,
  options?: CodeToolOptions,
): Experimental_ToolCallerTool<Tool<{ code: string }, CodeResult>>;

/** A tool with which the model finds the declarations of its code's tools. It is also a local tool caller. */
export function searchTool(
  sandbox: Sandbox,
  options?: SearchToolOptions,
): Experimental_ToolCallerTool<Tool<{ query: string }, string>>;

export type ShellSession = Experimental_SandboxSession &
  AsyncDisposable & {
    /** For other languages on the same files. */
    readonly session: Session;
    close(): Promise<void>;
  };

/** Opens a session of the shell, as the `experimental_sandbox` of a call or an agent. */
export function sandboxSession(sandbox: Sandbox, options?: Omit<SessionOptions, "language">): Promise<ShellSession>;
