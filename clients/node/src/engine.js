"use strict";

/** @import * as api from "./index.js" */

const { refuseUnknown } = require("./daemon/options.js");
const { describeError, messageOf } = require("./failures.js");
const { Sandbox } = require("./sandbox.js");

/** The daemon's default `cpuMs` and its default ceiling. */
const CPU_MS = { usual: 30_000, most: 600_000 };

/** @type {api.SandboxErrorCode[]} */
const CODES = [
  "TIMEOUT",
  "MEMORY",
  "SYNTAX",
  "RUNTIME",
  "OUTPUT_TOO_LARGE",
  "INVALID_CODE",
  "INVALID_DATA",
  "UNAVAILABLE",
  "ABORTED",
];

/** Neither the script's fault nor the system's, but that of how the engine or the daemon is set up. */
const SET_UP_FAULTS = ["INVALID_REQUEST", "INVALID_CONFIG", "NOT_FOUND", "SESSION_NOT_FOUND", "FORBIDDEN"];

/**
 * @param {api.ErrorDetails} error
 * @returns {api.SandboxErrorCode}
 */
function engineCode({ code, isSystemError, retryable }) {
  const same = CODES.find((known) => known === code);
  if (same) return same;
  // Not retryable means that the job hit its own cap, rather than the host running short.
  if (code === "WORKER_OOM_KILLED" && !retryable) return "MEMORY";
  return isSystemError || retryable || SET_UP_FAULTS.includes(code) ? "UNAVAILABLE" : "RUNTIME";
}

/** @implements {api.SandboxEngine} */
class SandboxEngine {
  #sandbox;
  #isDisposed = false;
  /** @type {((event: api.SandboxExecEvent) => void) | undefined} */
  #sink;

  /** @param {api.SandboxConfig} [config] */
  constructor(config) {
    const { timeout, memoryLimit, maxOutputBytes, profile, tenant, isolation, ...connection } = config ?? {};
    const amounts = { timeout, memoryLimit, maxOutputBytes };
    refuseUnknown(connection, [...Object.keys(amounts), "profile", "tenant", "isolation"]);
    for (const [name, amount] of Object.entries(amounts)) {
      if (amount != null && !(Number.isInteger(amount) && amount > 0)) {
        throw new TypeError(`The option "${name}" must be an integer, 1 or more.`);
      }
    }
    const timeoutMs = timeout ?? 5000;
    const limits = {
      timeoutMs,
      // The engine has one clock, so a long timeout is all the script's to compute in.
      cpuMs: timeoutMs > CPU_MS.usual ? Math.min(timeoutMs, CPU_MS.most) : undefined,
      memoryMb: memoryLimit ?? 128,
      maxResultBytes: maxOutputBytes ?? 1024 * 1024,
      maxLogBytes: 0,
    };
    this.#sandbox = new Sandbox({ ...connection, limits, profile, tenant, isolation });
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.CallOptions} [options]
   * @returns {Promise<api.SandboxResult<any>>}
   */
  async execute(code, data, options) {
    const outcome = await this.#sandbox.execute(code, data, { signal: options?.signal });
    /** @type {api.SandboxResult} */
    const result = outcome.ok
      ? { ok: true, value: outcome.value, executionMs: outcome.stats.wallMs ?? 0 }
      : { ok: false, error: describeError(outcome.error), code: engineCode(outcome.error) };
    this.#report(result);
    return result;
  }

  /** @param {(event: api.SandboxExecEvent) => void} sink */
  telemetry(sink) {
    this.#sink = sink;
    return this;
  }

  dispose() {
    this.#isDisposed = true;
    this.#sandbox.close();
  }

  get isDisposed() {
    return this.#isDisposed;
  }

  /** @param {api.SandboxResult} result */
  #report(result) {
    const measures = result.ok ? { executionMs: result.executionMs } : { executionMs: 0, errorCode: result.code };
    try {
      this.#sink?.({ type: "sandbox.exec", ok: result.ok, ...measures, timestamp: Date.now() });
    } catch (thrown) {
      process.emitWarning(`The telemetry sink failed: ${messageOf(thrown)}`, "SandboxWarning");
    }
  }
}

exports.SandboxEngine = SandboxEngine;
