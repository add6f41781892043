/** A place in a job's code: the name that V8 compiled it under, and an offset in the text that V8 was given. */
type Site = [script: string, offset: number];

/** The params of `execute` that say how to read the code. */
type JobOptions = {
  language?: "javascript" | "typescript" | "python" | "shell";
  form?: "auto" | "body" | "repl";
  tools: string[];
  env?: Record<string, string>;
  timeZone?: string;
  locale?: string;
  inSession?: boolean;
};

/** What the supervisor saw in a JSON text. Bit 1: it may hold tags. Bit 2: it holds a long integer. */
type JsonFacts = number;

/** The worker's native functions. Every bundle has them in scope, and must never hand one to a script. */
declare const host: Builtins & {
  /** `level` is an EntryLevel of ipc/frames.h. False once the log is full. */
  log(level: number, message: string, kind?: string): boolean;
  /** False, with nothing sent, if the arguments are too large. */
  callTool(call: number, tool: number, argumentsJson: string): boolean;
  /**
   * Does a FileOperation of ipc/file_frames.h, and waits for it. Gives its bytes, or the JSON of its error, or
   * undefined in a template, which has no workspace.
   */
  callFile(operation: number, path: string, rest: Uint8Array, number: number): ArrayBuffer | string | undefined;
  /** Starts a NetworkOperation of ipc/network_frames.h. False in a template. */
  callNetwork(call: number, operation: number, request: number, head: Uint8Array, body: Uint8Array): boolean;
  /** runtime/network.js sets this. */
  network: typeof import("./runtime/network.js").network;
  /** Ends the job with a value. */
  succeed(json: string): void;
  /** Ends the job with a Fault of ipc/frames.h. With `retires`, a session does not keep the worker. */
  fail(fault: number, detailsJson: string, retires?: boolean): void;
  limit(name: "depth" | "responseBytes" | "resultBytes" | "toolArgumentsBytes" | "toolCalls"): number;

  /** The exports of the bundle that reads code, which lives in a context of its own. */
  code: typeof import("./code/index.js");
  /** Compiles a function's body, and runs none of it. `name` must start with "script". */
  compile(body: string, name: string): Function | [Error, Site | undefined];
  /** Where in a job's code an error was made. */
  locate(error: unknown): Site | undefined;
  /** The JSON of an object that holds only plain data and is not far past `maxBytes`. It runs no script. */
  stringifyPlain(value: unknown, maxBytes: number): string | undefined;
  /** As kKinds of bindings/plain_json.cc has it, whatever the prototype. Null for a primitive. */
  kindOf(value: unknown): string | null | undefined;
  /** What AsyncLocalStorage holds. V8 carries it from a promise's `then` to its callback. */
  asyncContext(): unknown;
  setAsyncContext(context: unknown): void;
  /** What this process has used. */
  cpuMicroseconds(): number;
  memoryUsage(): [heapTotal: number, heapUsed: number, buffers: number];
  fillRandom(target: ArrayBufferView): void;
  /** Milliseconds on a clock that never goes back. */
  now(): number;
  /** Whether memory was refused during this job, even after collecting garbage. */
  wasRefusedMemory(): boolean;
};
