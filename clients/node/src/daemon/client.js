"use strict";

/** @import { ConnectionOptions } from "../index.js" */
/** @import { Request } from "./connection.js" */
/** @typedef {Pick<Request, "isRepeatable" | "tools" | "onEvent"> & { signals: (AbortSignal | undefined)[] }} CallOptions */

const { UnixChannel } = require("../channels/unix.js");
const { WebSocketChannel } = require("../channels/websocket.js");
const { SandboxError, aborted, asFailure, orThrow, unavailable, userError } = require("../failures.js");
const { pause, unlessAborted } = require("../signals.js");
const { Encoder } = require("../values/encode.js");
const { Connection } = require("./connection.js");
const { findSocket } = require("./discovery.js");
const { checked } = require("./options.js");
const { PrivateDaemon } = require("./private_daemon.js");
const { affinityOf, findRemote } = require("./remote.js");

const LONGEST_DELAY_MS = 30_000;
const WAIT_FOR_DAEMON = "Try again once the daemon serves; `sandboxctl status` and its log say why it does not.";
/** @type {Record<string, string | undefined>} for errors that come without one */
const HINTS = {
  UNAVAILABLE: WAIT_FOR_DAEMON,
  SESSION_NOT_FOUND: "A session also ends with its daemon, and at a URL it is found by its `affinity`. Open a new one.",
};

/** @param {unknown} thrown */
function outcomeOf(thrown) {
  if (thrown instanceof SandboxError) return thrown.outcome;
  throw thrown;
}

/** Gets each call to the daemon: it connects when needed, and tries again where that is safe. */
class Client {
  #options;
  #closing = new AbortController();
  /** @type {Connection | undefined} */
  #connection;
  /** @type {Promise<void> | undefined} */
  #connecting;
  /** @type {PrivateDaemon | undefined} */
  #daemon;
  #hasWarned = false;

  /** @param {ConnectionOptions} options */
  constructor(options) {
    this.#options = checked(options);
  }

  get affinity() {
    return (this.#options.affinity ??= affinityOf(this.#options));
  }

  /**
   * @param {string} method
   * @param {Record<string, unknown>} params
   * @param {CallOptions} options
   * @returns {Promise<any>} the daemon's result, or a failure in its place
   */
  async call(method, params, options) {
    try {
      const request = this.#prepare(method, params, options);
      for (let retry = 0; ; retry++) {
        const result = await this.#attempt(request).catch(outcomeOf);
        if (result.ok) return result;
        if (Object.hasOwn(HINTS, result.error.code)) result.error.hint ??= HINTS[result.error.code];
        if (result.error.retryable !== true || retry >= this.#options.retries) return asFailure(result);
        const longest = Math.min(this.#options.retryDelayMs * 2 ** retry, LONGEST_DELAY_MS);
        await pause((longest * (1 + Math.random())) / 2, request.signals);
      }
    } catch (thrown) {
      return outcomeOf(thrown);
    }
  }

  /**
   * For every method but `execute`.
   * @param {string} method
   * @param {{ signal?: AbortSignal, [param: string]: unknown }} options
   * @param {{ isRepeatable: boolean }} kind
   * @returns {Promise<any>} the result's fields
   */
  async ask(method, { signal, ...params }, { isRepeatable }) {
    const result = orThrow(await this.call(method, params, { isRepeatable, signals: [signal] }));
    delete result.ok;
    return result;
  }

  async close() {
    this.#connection?.close();
    this.#closing.abort();
    await this.#daemon?.stop();
  }

  /**
   * Encodes at once, so that every attempt sends what the caller's values held at the call.
   * @param {string} method
   * @param {Record<string, unknown>} params
   * @param {CallOptions} options
   * @returns {Request}
   */
  #prepare(method, params, options) {
    if (this.#closing.signal.aborted) {
      throw unavailable("This client has been closed.", { hint: "Make a new one.", retryable: false });
    }
    const signals = [...options.signals.filter((signal) => signal != null), this.#closing.signal];
    if (signals.some((signal) => typeof signal.addEventListener !== "function")) {
      throw userError("INVALID_REQUEST", "signal must be an AbortSignal.");
    }
    if (signals.some((signal) => signal.aborted)) throw aborted();

    const encoder = new Encoder(this.#options.maxRequestBytes);
    const encoded = Object.entries(params).flatMap(([name, value]) => {
      try {
        return value === undefined ? [] : [[name, encoder.encode(value, name)]];
      } catch (thrown) {
        if (["data", "globals", "content"].includes(name)) throw thrown;
        throw userError(name === "code" ? "INVALID_CODE" : "INVALID_REQUEST", outcomeOf(thrown).error.message);
      }
    });
    return { ...options, method, params: Object.fromEntries(encoded), signals };
  }

  /** @param {Request} request */
  async #attempt(request) {
    if (this.#connecting || !this.#connection?.isUsable) {
      this.#connecting ??= this.#connect().finally(() => (this.#connecting = undefined));
      await unlessAborted(this.#connecting, request.signals);
    }
    if (request.signals.some((signal) => signal.aborted)) throw aborted();
    if (this.#connection?.isUsable) return this.#connection.call(request);
    throw unavailable("The daemon closed the connection at once.", { hint: WAIT_FOR_DAEMON, retryable: true });
  }

  async #connect() {
    this.#connection?.retire();
    const remote = await findRemote(this.#options, () => this.affinity);
    const path = this.#options.private ? await this.#privateSocket() : this.#options.socket;
    if (this.#closing.signal.aborted) throw aborted();
    const channel = remote ? new WebSocketChannel(remote, this.#options) : new UnixChannel(path ?? findSocket());
    const connection = new Connection(channel, this.#options.maxRequestBytes);
    this.#connection = connection;
    await connection.ready;
    if (this.#options.private && !this.#hasWarned) await this.#showWarnings(connection);
  }

  async #privateSocket() {
    if (this.#closing.signal.aborted) throw aborted();
    if (!this.#daemon || this.#daemon.hasEnded) this.#daemon = new PrivateDaemon(this.#options);
    await this.#daemon.ready;
    return this.#daemon.socket;
  }

  /**
   * Nobody reads a private daemon's log, and missing confinement must not go unseen.
   * @param {Connection} connection
   */
  async #showWarnings(connection) {
    const { warnings = [] } = await connection.call({ method: "status", params: {}, isRepeatable: true, signals: [] });
    this.#hasWarned = true;
    const { onWarning = (message) => process.emitWarning(message, "SandboxWarning") } = this.#options;
    for (const warning of warnings) onWarning(warning);
  }
}

exports.Client = Client;
