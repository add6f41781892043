/// <reference lib="esnext.disposable" />

import type {
  Bytes,
  Description,
  ErrorCode,
  Failure,
  FileEntry,
  Limits,
  LogEntry,
  Outcome,
  Status,
  ToolMatches,
} from "./protocol.js";
import type { Approve, Tools } from "./tools/types.js";

export * from "./protocol.js";
export * from "./tools/types.js";

/**
 * `T`, or a value whose type is an interface, which TypeScript never matches with an index signature. An object literal
 * is still checked against `T`.
 */
export type OrInterface<T> = T | (object & { toString(): string });

export interface ConnectionOptions {
  /** By default `SANDBOXD_SOCKET`, then the user's socket, then the system's. */
  socket?: string | undefined;
  /** A daemon's `http`, `https`, `ws` or `wss` address. By default `SANDBOXD_URL`, which goes before any default socket. */
  url?: string | URL | undefined;
  /** A function is called for each connection. By default `SANDBOXD_TOKEN`. */
  token?: string | (() => string | Promise<string>) | undefined;
  /** The certificates to trust at `url`, as PEM. By default `SANDBOXD_CA_FILE`, then those that Node trusts. */
  caFile?: string | undefined;
  /** A load balancer sends connections that have the same key to the same daemon. Random by default. */
  affinity?: string | undefined;
  /** For a connection to `url`. 10,000 by default. */
  connectTimeoutMs?: number | undefined;
  /** A daemon at `url` is lost when it has left two pings unanswered. 10,000 by default. */
  pingIntervalMs?: number | undefined;
  /** Starts a daemon at the first call, which ends with `close` or with this process. */
  private?: boolean | undefined;
  /** The private daemon's program. By default `SANDBOXD_PROGRAM`, then `sandboxd` on `PATH`. */
  program?: string | undefined;
  /** The private daemon's configuration, such as `{ "pool.warm": 4 }`. */
  settings?: OrInterface<Record<string, string | number | boolean | undefined>> | undefined;
  /** Told of each layer of confinement that the private daemon lacks. By default `process.emitWarning`. */
  onWarning?: ((message: string) => void) | undefined;
  /** How often a call that can have had no effect is sent again. 2 by default. */
  retries?: number | undefined;
  /** The longest wait before the first retry, which doubles for each further one. 200 by default. */
  retryDelayMs?: number | undefined;
  /** Raise this with the daemon's `input.max_request`. 64 MiB by default. */
  maxRequestBytes?: number | undefined;
}

/** What a script finds around it. A job's `env` is laid over its defaults, variable by variable. */
export interface Environment {
  /** The script's `process.env`. It never has the host's. */
  env?: OrInterface<Record<string, string | undefined>> | undefined;
  /** An IANA name, such as `Europe/Berlin`. `UTC` by default. */
  timeZone?: string | undefined;
  /** A BCP 47 tag, such as `de-DE`. `en-US` by default. */
  locale?: string | undefined;
  /** One of the operator's networks, which `fetch` then reaches. There is none by default. */
  network?: string | undefined;
}

export interface Runtime {
  /** `python` and `shell` choose the profile of that name, unless `profile` names one that extends it. */
  language?: "javascript" | "typescript" | "python" | "shell" | undefined;
  profile?: string | undefined;
}

/** The value of a job in the shell. */
export interface ShellResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  truncated?: true;
}

export interface Terms extends Environment, Runtime {
  limits?: Limits | undefined;
  tenant?: string | undefined;
}

export interface Isolation {
  /** With "tenant", a job may run in a process that its tenant's earlier jobs used. Sessions ignore it. */
  isolation?: "process" | "tenant" | undefined;
}

/** Its terms are the defaults of every job and session. */
export interface SandboxOptions extends ConnectionOptions, Terms, Isolation {}

export interface CallOptions {
  signal?: AbortSignal | undefined;
}

export interface JobOptions extends CallOptions, Environment, Runtime {
  limits?: Limits | undefined;
  /** Written to the workspace before the code runs, by their relative paths. */
  files?: OrInterface<Record<string, string | Uint8Array | undefined>> | undefined;
  /** Files and folders of the workspace, for the outcome's `files`. `run` gives only the value, so use `execute`. */
  collect?: readonly string[] | undefined;
  globals?: OrInterface<Record<string, unknown>> | undefined;
  form?: "auto" | "body" | "repl" | undefined;
  tools?: OrInterface<Tools> | undefined;
  /** Decides on each call of a tool that needs approval. The wait does not count against `timeoutMs`. */
  approve?: Approve | undefined;
  /** Gets each log entry as it is made. If it throws, the job is cancelled and the call rejects with that error. */
  onEvent?: ((entry: LogEntry) => void) | undefined;
}

export interface ExecuteOptions extends JobOptions, Terms, Isolation {}

export interface DescribeOptions extends CallOptions, Terms {
  /** Adds their declarations. */
  tools?: OrInterface<Tools> | undefined;
  /** The name of the tool with which your model calls `searchTools`. Many tools are then only listed, not declared. */
  toolSearch?: string | undefined;
}

export interface SearchOptions extends CallOptions, Runtime {
  tools: OrInterface<Tools>;
  /** 8 by default. */
  limit?: number | undefined;
}

export interface SessionOptions extends CallOptions, Terms {
  idleTimeoutMs?: number | undefined;
  workspace?: string | undefined;
}

/** One connection to a daemon, made at the first call and shared by all. While idle it keeps no process alive. */
export class Sandbox implements AsyncDisposable {
  constructor(options?: SandboxOptions);
  /** Runs a job. Every failure is an outcome. */
  execute<T = unknown>(code: string, data?: unknown, options?: ExecuteOptions): Promise<Outcome<T>>;
  /** Runs a job and gives its value, or rejects with a `SandboxError`, as the methods below do. */
  run<T = unknown>(code: string, data?: unknown, options?: ExecuteOptions): Promise<T>;
  /** Opens a session, and closes it when `scope` has settled. */
  session<T>(scope: (session: Session) => T): Promise<Awaited<T>>;
  session<T>(options: SessionOptions, scope: (session: Session) => T): Promise<Awaited<T>>;
  /** Opens a session, for `await using` or `close`. */
  session(options?: SessionOptions): Promise<Session>;
  /** A session that is already open. Behind a load balancer, this client needs the `affinity` of the one that opened it. */
  attach(id: string, options?: { tenant?: string | undefined }): Session;
  get affinity(): string;
  describe(options?: DescribeOptions): Promise<Description>;
  /** Finds the tools that best match a model's query, and declares them. */
  searchTools(query: string, options: SearchOptions): Promise<ToolMatches>;
  status(options?: CallOptions): Promise<Status>;
  /** Aborts the calls in flight, and ends a private daemon. Later calls are `UNAVAILABLE`. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Jobs that share their variables and their files. */
export interface Session extends AsyncDisposable {
  readonly id: string;
  readonly file: SessionFiles;
  execute<T = unknown>(code: string, data?: unknown, options?: JobOptions): Promise<Outcome<T>>;
  run<T = unknown>(code: string, data?: unknown, options?: JobOptions): Promise<T>;
  /** Never rejects: a session that cannot be reached expires. */
  close(): Promise<void>;
}

export interface SessionFiles {
  /** Gives the file's size. */
  write(
    path: string,
    content: string | Uint8Array,
    options?: CallOptions & { append?: boolean | undefined },
  ): Promise<number>;
  read(
    path: string,
    options?: CallOptions & { offset?: number | undefined; length?: number | undefined },
  ): Promise<Bytes>;
  list(path?: string, options?: CallOptions): Promise<FileEntry[]>;
  /** Gives whether anything was there. */
  delete(path: string, options?: CallOptions & { recursive?: boolean | undefined }): Promise<boolean>;
}

export class SandboxError extends Error {
  constructor(outcome: Failure);
  readonly code: ErrorCode;
  readonly isSystemError: boolean;
  readonly retryable: boolean;
  readonly line?: number;
  readonly column?: number;
  readonly hint?: string;
  /** With the logs, and the script's own stack. */
  readonly outcome: Failure;
}

export interface SandboxConfig extends ConnectionOptions, Isolation {
  /** In milliseconds. 5,000 by default. */
  timeout?: number | undefined;
  /** In megabytes. 128 by default. */
  memoryLimit?: number | undefined;
  /** 1 MiB by default. */
  maxOutputBytes?: number | undefined;
  profile?: string | undefined;
  tenant?: string | undefined;
}

export type SandboxErrorCode =
  | "TIMEOUT"
  | "MEMORY"
  | "SYNTAX"
  | "RUNTIME"
  | "OUTPUT_TOO_LARGE"
  | "INVALID_CODE"
  | "INVALID_DATA"
  | "UNAVAILABLE"
  | "ABORTED";

export type SandboxResult<T = unknown> =
  | { readonly ok: true; readonly value: T; readonly executionMs: number }
  | { readonly ok: false; readonly error: string; readonly code: SandboxErrorCode };

export interface SandboxExecEvent {
  readonly type: "sandbox.exec";
  readonly ok: boolean;
  /** 0 for a failure. */
  readonly executionMs: number;
  readonly errorCode?: SandboxErrorCode;
  readonly timestamp: number;
}

/** The interface of the class of this name in `@vurb/core`, on sandboxd. */
export class SandboxEngine {
  constructor(config?: SandboxConfig);
  execute<T = unknown>(code: string, data?: unknown, options?: CallOptions): Promise<SandboxResult<T>>;
  telemetry(sink: (event: SandboxExecEvent) => void): this;
  dispose(): void;
  get isDisposed(): boolean;
}
