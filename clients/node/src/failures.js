"use strict";

/** @import { ErrorCode, ErrorDetails, Failure } from "./index.js" */

const UNMEASURED = {
  wallMs: null,
  cpuMs: null,
  queueMs: null,
  toolWaitMs: null,
  toolCalls: null,
  requests: null,
  heapMb: null,
  peakMemoryMb: null,
};

class SandboxError extends Error {
  /** @param {Failure} outcome */
  constructor(outcome) {
    const { code, name, message, isSystemError, retryable, line, column, hint } = outcome.error;
    super(name ? `${name}: ${message}` : message);
    this.code = code;
    this.isSystemError = isSystemError;
    this.retryable = retryable;
    if (line !== undefined) this.line = line;
    if (column !== undefined) this.column = column;
    if (hint !== undefined) this.hint = hint;
    this.outcome = outcome;
    // It holds the script's logs, which should not reach the host's own just because an error was printed.
    Object.defineProperty(this, "outcome", { enumerable: false });
  }
}
SandboxError.prototype.name = "SandboxError";

/**
 * Gives a failure that belongs to no job the shape of one that does.
 * @param {{ error: ErrorDetails }} answer
 * @returns {Failure}
 */
const asFailure = (answer) => ({ ok: false, jobId: null, logs: [], stats: { ...UNMEASURED }, ...answer });

/**
 * The caller's own doing.
 * @param {ErrorCode} code
 * @param {string} message
 * @param {string} [hint]
 */
const userError = (code, message, hint) =>
  new SandboxError(
    asFailure({ error: { code, message, isSystemError: false, retryable: false, ...(hint && { hint }) } }),
  );

/**
 * @param {string} message
 * @param {{ hint: string, retryable: boolean }} details
 */
const unavailable = (message, details) =>
  new SandboxError(asFailure({ error: { code: "UNAVAILABLE", message, isSystemError: true, ...details } }));

const aborted = () => userError("ABORTED", "The call was cancelled.");

/** @param {any} thrown anything, such as an object that has no `toString` */
function messageOf(thrown) {
  try {
    return typeof thrown?.message === "string" ? thrown.message : String(thrown);
  } catch {
    return "an error without a message";
  }
}

/**
 * All that a model needs to mend its code, for interfaces that have one string for an error.
 * @param {Partial<ErrorDetails>} error
 */
function describeError({ name, message, line, column, hint }) {
  const place = line === undefined ? "" : ` (line ${line}${column === undefined ? "" : `, column ${column}`})`;
  return `${name ? `${name}: ` : ""}${message}${place}${hint ? ` ${hint}` : ""}`;
}

/**
 * @template T
 * @param {({ ok: true } & T) | Failure} answer
 * @returns {T}
 */
function orThrow(answer) {
  if (!answer.ok) throw new SandboxError(answer);
  return answer;
}

module.exports = { SandboxError, aborted, asFailure, describeError, messageOf, orThrow, unavailable, userError };
