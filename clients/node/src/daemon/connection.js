"use strict";

/** @import { AsyncResource } from "node:async_hooks" */
/** @import { LogEntry } from "../index.js" */
/** @import { Handlers, ToolCall } from "../tools/handlers.js" */
/** @import { Channel, Outgoing } from "../channels/channel.js" */

const { asyncHooks } = require("../builtins.js");
const { aborted, messageOf, unavailable, userError } = require("../failures.js");
const { onAbort } = require("../signals.js");
const { NO_HANDLER, answerCall } = require("../tools/handlers.js");
const { decode } = require("../values/decode.js");

const MESSAGE_REFUSED = -32600;
const TOO_MANY_CONNECTIONS = -32000;
/** How long a cancelled call waits for the daemon's answer, which has the job's logs. */
const CANCEL_GRACE_MS = 2000;

/**
 * @typedef {object} Request
 * @property {string} method
 * @property {Record<string, string>} params each as JSON
 * @property {boolean} isRepeatable whether a second run is harmless
 * @property {AbortSignal[]} signals
 * @property {Handlers} [tools]
 * @property {(entry: LogEntry) => void} [onEvent] must not throw
 *
 * @typedef {object} InFlight
 * @property {Request} request
 * @property {Outgoing} sent
 * @property {AsyncResource} context the caller's, in which its functions run; the socket's own is the first caller's
 * @property {Set<unknown>} toolCalls the ids of those that are open
 * @property {(result: any) => void} resolve
 * @property {(error: Error) => void} reject
 */

/**
 * @param {Request} request
 * @param {{ code: number, message: string }} error of JSON-RPC
 */
function refusal({ params }, { code, message }) {
  const names = Object.keys(params);
  if (code !== MESSAGE_REFUSED || names.length === 0) {
    return userError("INVALID_REQUEST", `The daemon refused the request: ${message}.`);
  }
  // The envelope is always right, which leaves the length of the message.
  const largest = names.reduce((one, other) => (params[other].length > params[one].length ? other : one));
  return userError(largest === "code" ? "INVALID_CODE" : "INVALID_DATA", `${largest} cannot be sent: ${message}.`);
}

/** JSON-RPC on one channel, for as long as that lasts. It keeps the process alive only while it awaits an answer. */
class Connection {
  #channel;
  #maxBytes;
  #lastId = 0;
  /** @type {Map<unknown, InFlight>} */
  #inFlight = new Map();
  /** @type {Map<unknown, () => void>} how to cancel each that is open */
  #toolCalls = new Map();
  #isRetired = false;

  /**
   * @param {Channel} channel
   * @param {number} maxBytes of a tool's answer
   */
  constructor(channel, maxBytes) {
    this.#channel = channel;
    this.#maxBytes = maxBytes;
    this.ready = channel.ready;
    channel.onMessage = (message) => this.#read(message);
    channel.onClose = (cause) => this.#onLoss(cause);
  }

  get isUsable() {
    return this.#channel.isUsable && !this.#isRetired;
  }

  /** Closes it once its calls are over. */
  retire() {
    this.#isRetired = true;
    if (this.#inFlight.size === 0) this.#channel.destroy();
  }

  close() {
    for (const { reject } of this.#inFlight.values()) reject(aborted());
    this.#channel.destroy();
  }

  /**
   * Call this only while the connection is usable.
   * @param {Request} request
   * @returns {Promise<any>} the daemon's result; it rejects with a SandboxError where there is none
   */
  call(request) {
    const id = ++this.#lastId;
    const params = Object.entries(request.params).map(([name, json]) => `${JSON.stringify(name)}:${json}`);
    const sent = this.#channel.send(`{"jsonrpc":"2.0","id":${id},"method":"${request.method}","params":{${params}}}`);
    this.#channel.hold(true);
    const context = new (asyncHooks().AsyncResource)("sandboxd");

    /** @type {NodeJS.Timeout | undefined} */
    let grace;
    let stopWatching = () => {};
    return new Promise((resolve, reject) => {
      this.#inFlight.set(id, { request, sent, context, toolCalls: new Set(), resolve, reject });
      stopWatching = onAbort(request.signals, () => {
        if (this.#channel.withdraw(sent)) return reject(aborted());
        if (request.method === "execute") {
          this.#channel.send(`{"jsonrpc":"2.0","id":${++this.#lastId},"method":"cancel","params":{"job":${id}}}`);
        }
        grace = setTimeout(() => reject(aborted()), CANCEL_GRACE_MS);
      });
    }).finally(() => {
      stopWatching();
      clearTimeout(grace);
      this.#inFlight.get(id)?.toolCalls.forEach((call) => this.#cancelToolCall(call));
      this.#inFlight.delete(id);
      if (this.#inFlight.size > 0) return;
      if (this.#isRetired) this.#channel.destroy();
      else this.#channel.hold(false);
    });
  }

  /** @param {Buffer} bytes */
  #read(bytes) {
    let message;
    try {
      const text = bytes.toString();
      if (!text.trim()) return;
      message = decode(text);
      if (message?.jsonrpc !== "2.0") throw new Error("it is not JSON-RPC");
      const isAnswer = message.method === undefined;
      if (isAnswer && !message.error && !message.result?.ok && !message.result?.error)
        throw new Error("it has no result");
    } catch (error) {
      return void this.#channel.destroy(new Error(`an answer could not be read: ${messageOf(error)}`));
    }
    if (message.method === undefined) this.#onAnswer(message);
    else this.#onRequest(message.id, message.method, message.params ?? {});
  }

  /** @param {{ id: unknown, result?: any, error?: { code: number, message: string } }} message */
  #onAnswer({ id, result, error }) {
    const call = this.#inFlight.get(id);
    // A draining daemon's successor may be listening already, so this connection only sees its calls out.
    if (call && result?.error?.code === "UNAVAILABLE") this.#isRetired = true;
    if (!error) return call?.resolve(result);
    if (id !== null) return call?.reject(refusal(call.request, error));
    if (error.code === TOO_MANY_CONNECTIONS) {
      const details = {
        hint: "Share one Sandbox between calls, or have the operator raise that limit.",
        retryable: true,
      };
      for (const { reject } of this.#inFlight.values()) {
        reject(unavailable(`The daemon refused the connection: ${error.message}.`, details));
      }
    }
    // Any other such error does not say whose it is, and that call would wait for ever.
    this.#channel.destroy(new Error(error.message));
  }

  /**
   * @param {unknown} id
   * @param {string} method
   * @param {any} params
   */
  #onRequest(id, method, params) {
    const { job, ...entry } = params;
    const call = this.#inFlight.get(job);
    if (method === "event") call?.context.runInAsyncScope(() => call.request.onEvent?.(entry));
    else if (method === "tool.cancel") this.#cancelToolCall(params.id);
    else if ((method === "tool" || method === "tool.approve") && call)
      call.context.runInAsyncScope(() => this.#runTool(id, call, { ...entry, isQuestion: method !== "tool" }));
    else if (id !== undefined) this.#reply(id, NO_HANDLER);
  }

  /**
   * @param {unknown} id
   * @param {InFlight} job
   * @param {ToolCall} call
   */
  async #runTool(id, { request, context, toolCalls }, call) {
    // The daemon made this call before it learnt that the job is cancelled.
    if (request.signals.some((signal) => signal.aborted)) return;
    const controller = new AbortController();
    this.#toolCalls.set(id, () => context.runInAsyncScope(() => controller.abort()));
    toolCalls.add(id);
    const answer = await answerCall(request.tools, call, controller.signal, this.#maxBytes);
    toolCalls.delete(id);
    if (this.#toolCalls.delete(id)) this.#reply(id, answer);
  }

  /** @param {unknown} id */
  #cancelToolCall(id) {
    this.#toolCalls.get(id)?.();
    this.#toolCalls.delete(id);
  }

  /**
   * @param {unknown} id
   * @param {string} member
   */
  #reply(id, member) {
    this.#channel.send(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member}}`);
  }

  /** @param {string} cause */
  #onLoss(cause) {
    const message = `The connection to sandboxd at ${this.#channel.address} was lost: ${cause}.`;
    for (const { request, sent, reject } of this.#inFlight.values()) {
      const retryable = request.isRepeatable || !sent.mayHaveArrived;
      const hint = retryable
        ? "See the daemon's log for why, and that it is running again."
        : "The call may have had effects, so it was not sent again. See the daemon's log.";
      reject(unavailable(message, { hint, retryable }));
    }
  }
}

exports.Connection = Connection;
