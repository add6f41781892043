// What the daemon takes and gives. Later daemons add fields and codes, which the client passes on.

/** A `Buffer`, in a project that has Node's types. */
export type Bytes = typeof globalThis extends { Buffer: { alloc(size: number): infer Buffer } } ? Buffer : Uint8Array;

export interface Limits {
  /** Wall time from dispatch. */
  timeoutMs?: number | undefined;
  /** When set, time spent waiting on tools draws on this instead of `timeoutMs`. */
  toolWaitMs?: number | undefined;
  cpuMs?: number | undefined;
  /** Heap, buffers and Wasm memory together. It is fixed for a session when that opens. */
  memoryMb?: number | undefined;
  maxResultBytes?: number | undefined;
  maxLogBytes?: number | undefined;
  maxToolCalls?: number | undefined;
  /** All that the script writes or copies to files, even if it removes them again. */
  maxWriteBytes?: number | undefined;
  /** Of `fetch` and `http`. Each redirect is one more. */
  maxRequests?: number | undefined;
  /** Of one response's body, after decompression. */
  maxResponseBytes?: number | undefined;
  /** For which tool calls wait for approval. No other limit counts that time. */
  approvalWaitMs?: number | undefined;
}

/** Judge a code that is not listed by `isSystemError` and `retryable`. */
export type ErrorCode =
  | "SYNTAX"
  | "RUNTIME"
  | "TIMEOUT"
  | "MEMORY"
  | "OUTPUT_TOO_LARGE"
  | "INVALID_CODE"
  | "INVALID_DATA"
  | "INVALID_REQUEST"
  | "INVALID_CONFIG"
  | "NOT_FOUND"
  | "SESSION_NOT_FOUND"
  | "FORBIDDEN"
  | "QUOTA_EXCEEDED"
  | "ABORTED"
  | "TENANT_LIMIT"
  | "QUEUE_FULL"
  | "QUEUE_TIMEOUT"
  | "UNAVAILABLE"
  | "WORKER_OOM_KILLED"
  | "WORKER_CRASHED"
  | "SANDBOX_VIOLATION"
  | "TOOL_UNAVAILABLE"
  | "INTERNAL"
  | (string & {});

export interface ErrorDetails {
  code: ErrorCode;
  message: string;
  /** The sandbox is at fault, not the script or the request. */
  isSystemError: boolean;
  /** Sending the same job again is safe, and may succeed. */
  retryable: boolean;
  /** Of the error that the script threw. */
  name?: string;
  line?: number;
  column?: number;
  sourceLine?: string;
  stack?: string;
  hint?: string;
  exitCode?: number;
  signal?: string;
}

export interface LogEntry {
  level: "log" | "info" | "warn" | "error" | "debug" | "status" | (string & {});
  message: string;
  /** Of an entry from `reportStatus`. */
  kind?: string;
}

/** What could not be measured is null. */
export type Stats = Record<
  "wallMs" | "cpuMs" | "queueMs" | "toolWaitMs" | "toolCalls" | "requests" | "heapMb" | "peakMemoryMb",
  number | null
> & {
  /** Only with `isolation: "tenant"`: whether an earlier job had used its process. */
  reused?: boolean;
  /** Only where a tool asked for approval. */
  approvalWaitMs?: number;
};

interface OutcomeBase {
  /** Null where the daemon gave none. */
  jobId: string | null;
  logs: LogEntry[];
  logsTruncated?: boolean;
  /** The session lost its variables, in this job or since the last. */
  stateReset?: boolean;
  /** What `collect` found. A script that failed has them too. */
  files?: Record<string, Bytes>;
  stats: Stats;
}

export interface Success<T = unknown> extends OutcomeBase {
  ok: true;
  value: T;
}

export interface Failure extends OutcomeBase {
  ok: false;
  error: ErrorDetails;
}

export type Outcome<T = unknown> = Success<T> | Failure;

export interface Description {
  profile: string;
  language: "javascript" | "python" | "shell";
  globals: string[];
  libraries: string[];
  limits: Record<keyof Limits, number | null>;
  ceilings: Record<keyof Limits, number | null>;
  /** What `fetch` may reach, and the origins whose requests get a secret. Null without `network`. */
  network: { name: string; allow: string[]; credentials: { origin: string; header: string }[] } | null;
  /** The same, as text for a model. */
  prompt: string;
  /** With `tools`: TypeScript declarations, Python stubs or usage lines, which `prompt` holds too. */
  declarations?: string;
  /** With `toolSearch`: whether `prompt` only names the tools, so that the model needs that tool. */
  needsSearch?: boolean;
  [field: string]: unknown;
}

export interface ToolMatches {
  /** The tools' names, best first. */
  matches: string[];
  total: number;
  declarations: string;
  /** The answer for a model. */
  prompt: string;
  [field: string]: unknown;
}

export interface ProcessStatus {
  pid: number | null;
  state: string;
}

export interface Status {
  version: string;
  v8: string;
  features: string[];
  pid: number;
  uptimeMs: number;
  draining: boolean;
  activeCount: number;
  /** Active jobs that wait on a timer or a tool. */
  waitingCount: number;
  warmCount: number;
  queuedCount: number;
  sessionCount: number;
  profiles: string[];
  /** Those that this caller may select. */
  networks: string[];
  /** The address that HTTP is bound to. */
  http: string | null;
  /** The same, as a URL. */
  url: string | null;
  /** Who the daemon takes this client for: a uid, or `@NAME`. */
  caller: string;
  pool: Record<"warm" | "maxActive" | "maxBusy" | "queueLimit" | "memoryBudgetMb" | "memoryPromisedMb", number>;
  reuse: Record<"workers" | "idle" | "maxWorkers" | "reusedJobs", number> & {
    enabled: boolean;
    retired: Record<string, number>;
  };
  confinement: { seccomp: boolean; rlimits: boolean; cgroup: "v1" | "v2" | false; namespaces: boolean };
  warnings: string[];
  /** These three are for administrators. */
  workers?: ProcessStatus[];
  templates?: (ProcessStatus & { profile: string; warmCount: number; trouble?: string })[];
  broker?: ProcessStatus;
  [field: string]: unknown;
}

export interface FileEntry {
  name: string;
  type: "file" | "directory" | "symlink" | "other" | (string & {});
  size: number;
  modifiedMs: number;
  [field: string]: unknown;
}
