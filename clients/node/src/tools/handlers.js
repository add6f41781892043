"use strict";

/** @import { Approve, Tool, ToolDefinition } from "../index.js" */

/**
 * @typedef {object} Handler
 * @property {(signal: AbortSignal, args: unknown[]) => unknown} run
 * @property {(signal: AbortSignal, args: unknown[]) => unknown} [ask] of a tool that may need approval
 * @property {ToolDefinition<any, any>} [definition] of a typed tool
 *
 * @typedef {Map<string, Handler>} Handlers by dotted name
 * @typedef {{ name: string, args: unknown[], isQuestion: boolean }} ToolCall
 */

const { messageOf, userError } = require("../failures.js");
const { Encoder } = require("../values/encode.js");
const { isPlainObject } = require("../values/plain.js");
const { definitionOf, entryOf, typedHandler } = require("./typed.js");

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
 * Tells a schema from a group of tools that happens to be named `inputSchema`.
 * @param {any} value
 */
const isSchema = (value) => Boolean(value?.["~standard"]) || typeof value?.type === "string";

/**
 * @param {any} tool
 * @param {object} group its `this`
 * @returns {Handler}
 */
function plainHandler(tool, group) {
  const takesSignal = tool[TAKES_SIGNAL];
  return { run: (signal, args) => (takesSignal ? takesSignal.call(group, signal, ...args) : tool.apply(group, args)) };
}

/**
 * @param {object} tools
 * @param {Approve} [approve]
 * @returns {Handlers}
 */
function handlersOf(tools, approve) {
  /** @type {Handlers} */
  const handlers = new Map();
  /** @type {(group: any, path: string[], ancestors: object[]) => void} */
  const collect = (group, path, ancestors) => {
    /** @type {(keys: string[], fault: string) => Error} */
    const refusal = (keys, fault) => userError("INVALID_REQUEST", `${["tools", ...keys].join(".")} ${fault}.`);
    // An instance of a class is refused: its methods are not its own, and its fields were never meant for a script.
    if (!isPlainObject(group))
      throw refusal(path, `must be ${path.length ? "a function or " : ""}a plain object of functions`);
    if (ancestors.includes(group)) throw refusal(path, "contains itself");
    for (const [key, tool] of Object.entries(group)) {
      const name = [...path, key].join(".");
      const definition = definitionOf(tool);
      if (definition || typeof tool === "function") {
        if (handlers.has(name)) throw refusal([name], "is given twice");
        handlers.set(name, definition ? typedHandler(name, definition, approve) : plainHandler(tool, group));
      } else if (isPlainObject(tool) && typeof tool.execute === "function" && isSchema(tool.inputSchema)) {
        throw refusal([name], "has an inputSchema, so it must be made with tool()");
      } else if (tool !== undefined) {
        collect(tool, [...path, key], [...ancestors, group]);
      }
    }
  };
  collect(tools, [], []);
  return handlers;
}

/**
 * The `tools` of `execute`, which has no use for schemas.
 * @param {Handlers} handlers
 * @param {unknown} approve
 */
const namesOf = (handlers, approve) =>
  Array.from(handlers, ([name, { ask }]) => {
    if (!ask) return name;
    if (typeof approve === "function") return { name, needsApproval: true };
    throw userError("INVALID_REQUEST", `tools.${name} needs approval, so the option approve must be a function.`);
  });

/**
 * The `tools` of `describe` and `tools.search`.
 * @param {object} tools
 */
const entriesOf = (tools) =>
  Array.from(handlersOf(tools), ([name, { definition }]) => (definition ? entryOf(name, definition) : name));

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
 * Runs the tool that the daemon asks for, or asks the application whether it may run.
 * @param {Handlers | undefined} handlers
 * @param {ToolCall} call
 * @param {AbortSignal} signal
 * @param {number} maxBytes
 * @returns {Promise<string>} the `result` or `error` member of the answer; it never rejects
 */
async function answerCall(handlers, { name, args, isQuestion }, signal, maxBytes) {
  const handler = handlers?.get(name)?.[isQuestion ? "ask" : "run"];
  if (!handler) return NO_HANDLER;
  try {
    return `"result":${new Encoder(maxBytes).encode(await handler(signal, args), `(the answer of ${name})`)}`;
  } catch (thrown) {
    return `"error":${encodeError(thrown, maxBytes)}`;
  }
}

const NO_HANDLER = `"error":{"code":${METHOD_NOT_FOUND},"message":"This client has no such handler."}`;

module.exports = { NO_HANDLER, answerCall, entriesOf, handlersOf, namesOf, withSignal };
