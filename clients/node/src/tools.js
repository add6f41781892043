"use strict";

/** @import { Tool, Tools } from "./index.js" */
/** @typedef {Map<string, (signal: AbortSignal, args: unknown[]) => unknown>} Handlers by dotted name */

const { messageOf, userError } = require("./failures.js");
const { Encoder } = require("./values/encode.js");

/** As an answer to a call, this ends the job. */
const METHOD_NOT_FOUND = -32601;
const TAKES_SIGNAL = Symbol.for("sandboxd.takesSignal");

/**
 * The signal comes first because the script decides how many arguments follow, and could forge a last one.
 * @param {(signal: AbortSignal, ...args: any[]) => unknown} tool
 * @returns {Tool} which can also be called directly, with a signal that never aborts
 */
const withSignal = (tool) =>
  Object.assign((/** @type {unknown[]} */ ...args) => tool(new AbortController().signal, ...args), {
    [TAKES_SIGNAL]: tool,
  });

/**
 * An instance of a class is refused: its methods are not its own, and its fields were never meant for a script.
 * @param {unknown} value
 */
function isPlainObject(value) {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/**
 * @param {Tools} tools
 * @returns {Handlers}
 */
function handlersOf(tools) {
  /** @type {Handlers} */
  const handlers = new Map();
  /** @type {(group: any, path: string[], ancestors: object[]) => void} */
  const collect = (group, path, ancestors) => {
    /** @type {(keys: string[], fault: string) => Error} */
    const refusal = (keys, fault) => userError("INVALID_REQUEST", `${["tools", ...keys].join(".")} ${fault}.`);
    if (!isPlainObject(group))
      throw refusal(path, `must be ${path.length ? "a function or " : ""}a plain object of functions`);
    if (ancestors.includes(group)) throw refusal(path, "contains itself");
    for (const [key, tool] of Object.entries(group)) {
      const name = [...path, key].join(".");
      if (typeof tool === "function") {
        if (handlers.has(name)) throw refusal([name], "is given twice");
        const takesSignal = tool[TAKES_SIGNAL];
        handlers.set(name, (signal, args) =>
          takesSignal ? takesSignal.call(group, signal, ...args) : tool.apply(group, args),
        );
      } else if (tool !== undefined) {
        collect(tool, [...path, key], [...ancestors, group]);
      }
    }
  };
  collect(tools, [], []);
  return handlers;
}

/**
 * The stack and all other fields stay on the host.
 * @param {any} thrown
 * @param {number} maxBytes
 */
function encodeError(thrown, maxBytes) {
  const message = messageOf(thrown);
  try {
    // A tool that passes on another server's "no such method" has only failed.
    const code = thrown?.code === METHOD_NOT_FOUND ? String(thrown.code) : thrown?.code;
    return new Encoder(maxBytes).encode({ message, code, data: thrown?.data }, "error");
  } catch (fault) {
    return JSON.stringify({ message: `${message.slice(0, 1000)} (${messageOf(fault)})` });
  }
}

/**
 * Runs the tool that the daemon asks for.
 * @param {Handlers | undefined} handlers
 * @param {{ name: string, args: unknown[] }} call
 * @param {AbortSignal} signal
 * @param {number} maxBytes
 * @returns {Promise<string>} the `result` or `error` member of the answer; it never rejects
 */
async function answerCall(handlers, { name, args }, signal, maxBytes) {
  const handler = handlers?.get(name);
  if (!handler) return NO_HANDLER;
  try {
    return `"result":${new Encoder(maxBytes).encode(await handler(signal, args), `(the answer of ${name})`)}`;
  } catch (thrown) {
    return `"error":${encodeError(thrown, maxBytes)}`;
  }
}

const NO_HANDLER = `"error":{"code":${METHOD_NOT_FOUND},"message":"This client has no such handler."}`;

module.exports = { NO_HANDLER, answerCall, handlersOf, withSignal };
