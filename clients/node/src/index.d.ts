/// <reference lib="esnext.disposable" />

import type { Description, ErrorCode, Failure, FileEntry, Limits, LogEntry, Outcome, Status } from "./protocol.js";

export * from "./protocol.js";

export interface ConnectionOptions {
  /** By default `SANDBOXD_SOCKET`, then the user's socket, then the system's. */
  socket?: string;
  /** Starts a daemon at the first call, which ends with `close` or with this process. */
  private?: boolean;
  /** The private daemon's program. By default `SANDBOXD_PROGRAM`, then `sandboxd` on `PATH`. */
  program?: string;
  /** The private daemon's configuration, such as `{ "pool.warm": 4 }`. */
  settings?: Record<string, string | number | boolean>;
  /** Told of each layer of confinement that the private daemon lacks. By default `process.emitWarning`. */
  onWarning?: (message: string) => void;
  /** How often a call that can have had no effect is sent again. 2 by default. */
  retries?: number;
  /** The longest wait before the first retry, which doubles for each further one. 200 by default. */
  retryDelayMs?: number;
  /** Raise this with the daemon's `input.max_request`. 64 MiB by default. */
  maxRequestBytes?: number;
}

/** What a script finds around it. A job's `env` is laid over its defaults, variable by variable. */
export interface Environment {
  /** The script's `process.env`. It never has the host's. */
  env?: Record<string, string | undefined>;
  /** An IANA name, such as `Europe/Berlin`. `UTC` by default. */
  timeZone?: string;
  /** A BCP 47 tag, such as `de-DE`. `en-US` by default. */
  locale?: string;
  /** One of the operator's networks, which `fetch` then reaches. There is none by default. */
  network?: string;
}

export interface Runtime {
  /** `python` and `shell` choose the profile of that name, unless `profile` names one that extends it. */
  language?: "javascript" | "typescript" | "python" | "shell";
  profile?: string;
}

/** The value of a job in the shell. */
export interface ShellResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  truncated?: true;
}

export interface Terms extends Environment, Runtime {
  limits?: Limits;
  tenant?: string;
}

export interface Isolation {
  /** With "tenant", a job may run in a process that its tenant's earlier jobs used. Sessions ignore it. */
  isolation?: "process" | "tenant";
}

/** Its terms are the defaults of every job and session. */
export interface SandboxOptions extends ConnectionOptions, Terms, Isolation {}

export interface CallOptions {
  signal?: AbortSignal;
}

/** The script chooses the arguments, so a tool must check them. */
export type Tool = (...args: any[]) => unknown;

/** Nested objects give dotted names: `{ files: { read } }` is the script's `tools.files.read`. */
export interface Tools {
  [name: string]: Tool | Tools | undefined;
}

export interface JobOptions extends CallOptions, Environment, Runtime {
  limits?: Limits;
  /** Written to the workspace before the code runs, by their relative paths. */
  files?: Record<string, string | Uint8Array>;
  /** Files and folders of the workspace, for the outcome's `files`. `run` gives only the value, so use `execute`. */
  collect?: readonly string[];
  globals?: Record<string, unknown>;
  form?: "auto" | "body";
  tools?: Tools;
  /** Gets each log entry as it is made. If it throws, the job is cancelled and the call rejects with that error. */
  onEvent?: (entry: LogEntry) => void;
}

export interface ExecuteOptions extends JobOptions, Terms, Isolation {}

export interface SessionOptions extends CallOptions, Terms {
  idleTimeoutMs?: number;
  workspace?: string;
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
  describe(options?: CallOptions & Runtime): Promise<Description>;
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
  write(path: string, content: string | Uint8Array, options?: CallOptions & { append?: boolean }): Promise<number>;
  /** Gives a `Buffer`. */
  read(path: string, options?: CallOptions & { offset?: number; length?: number }): Promise<Uint8Array>;
  list(path?: string, options?: CallOptions): Promise<FileEntry[]>;
  /** Gives whether anything was there. */
  delete(path: string, options?: CallOptions & { recursive?: boolean }): Promise<boolean>;
}

/** Makes a tool whose first parameter is a signal, which aborts when nobody waits for its answer any more. */
export function withSignal<Args extends any[], Result>(
  tool: (signal: AbortSignal, ...args: Args) => Result,
): (...args: Args) => Result;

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
  timeout?: number;
  /** In megabytes. 128 by default. */
  memoryLimit?: number;
  /** 1 MiB by default. */
  maxOutputBytes?: number;
  profile?: string;
  tenant?: string;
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
