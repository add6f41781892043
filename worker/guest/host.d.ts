/** A line and a column, both from 1. */
type Position = [line: number, column: number];

/** What the supervisor saw in a JSON text. Bit 1: it may hold tags. Bit 2: it holds a long integer. */
type JsonFacts = number;

/** The worker's native functions. Every bundle has them in scope, and must never hand one to a script. */
declare const host: {
  /** `level` is an EntryLevel of ipc/frames.h. False once the log is full. */
  log(level: number, message: string, kind?: string): boolean;
  /** False, with nothing sent, if the arguments are too large. */
  callTool(call: number, tool: number, argumentsJson: string): boolean;
  /** Ends the job with a value. */
  succeed(json: string): void;
  /** Ends the job with a Fault of ipc/frames.h. */
  fail(fault: number, detailsJson: string): void;

  checkSyntax(source: string, columnOffset: number): [Error, Position] | undefined;
  /** Runs `source` as the job's script, and gives its last value. */
  evaluate(source: string, columnOffset: number): unknown;
  /** Where in the job's script an error was made. */
  locate(error: unknown): Position | undefined;
  /** Runs one of the bundles that build.mjs lists, anew at each call, and gives its exports. */
  load(bundle: string): any;
  fillRandom(target: ArrayBufferView): void;
  /** Milliseconds on a clock that never goes back. */
  now(): number;
  /** Whether memory was refused during this job, even after collecting garbage. */
  wasRefusedMemory(): boolean;
};
