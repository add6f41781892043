// How a profile's library runs jobs in a language other than JavaScript. It sets `module.language`.
// What must differ between workers, such as a seed, is renewed in `module.onWorkerStart`.

interface Language {
  /** As `language` names it. */
  name: string;
  /** The labels of the Markdown fences that hold its code. */
  fenceLabels: string[];
  /** Called once, in the template, where there are no files and no tools. It also warms up. */
  start(runtime: LanguageRuntime): Promise<void>;
  /** Called in a worker that has time before its job, to take the page faults that the job would. */
  warmUpWorker?(): void;
  /** The names that a script will find, for `describe`. */
  describe(): { globals: string[]; libraries: string[] };
  /** Called once in a worker, or for each job of a session. The job ends when this settles. */
  run(job: LanguageJob): Promise<LanguageEnding>;
}

interface LanguageJob {
  /** Without fences and prose, but with every line where it was sent. */
  code: string;
  /** What errors call the code, less an extension. */
  name: string;
  /** JSON with tags, or empty where none was sent. */
  dataJson: string;
  globalsJson: string;
  env: Record<string, string>;
  /** `Date` and `Intl` already follow it. */
  timeZone?: string;
  tools: string[];
  form?: "auto" | "body" | "repl";
  inSession: boolean;
  /** It runs in the template, and must leave nothing behind but loaded libraries. */
  isWarmUp: boolean;
}

interface LanguageFailure {
  fault: "syntax" | "runtime" | "memory" | "outputTooLarge" | "invalidData";
  message?: string;
  name?: string;
  stack?: string;
  hint?: string;
  line?: number;
  column?: number;
  sourceLine?: string;
  /** The interpreter cannot run another job, so its worker ends. */
  retires?: boolean;
}

/** The job's value as JSON, or why it has none. */
type LanguageEnding = { json: string } | LanguageFailure;

/** What a language has beside the globals and modules of every library. */
interface LanguageRuntime {
  /** The names of the profile's libraries, for `require`. */
  libraryNames: string[];
  /** To the log at once, line by line, so that it outlives a timeout. A last partial line follows by itself. */
  write(fd: 1 | 2, chunk: string | Uint8Array): void;
  log(level: "debug" | "info" | "warn" | "error" | "status", message: string, kind?: string): void;
  limit(name: "depth" | "resultBytes"): number;
  /** What a script in JavaScript would get as `data`. Throws a TypeError for a malformed tag. */
  decode(json: string): unknown;
  /** Gives the answer's JSON, or that of a JSON-RPC error object. Throws if a limit forbids the call. */
  callTool(name: string, argumentsJson: string): Promise<{ isError: boolean; json: string }>;
  /** Milliseconds on a clock that never goes back, as `performance.now` does between jobs. */
  now(): number;
  /** Whether memory was refused during this job. */
  wasRefusedMemory(): boolean;
}
