// The script's side of tool calls.

import { decode } from "./decode.js";
import { encode, Excess } from "./encode.js";
import { withHint } from "./failures.js";
import {
  define,
  deleteProperty,
  Error,
  hasOwn,
  indexOf,
  Promise,
  RangeError,
  realm,
  setPrototypeOf,
  slice,
} from "./intrinsics.js";
import { job } from "./job.js";
import { countAwaitedCalls } from "./network.js";

/**
 * `error` is made with the call, so that its stack leads there. A call without one takes its answer as JSON.
 * @typedef {{ name: string, error?: Error, resolve(value: any): void, reject(reason: unknown): void }} OpenCall
 */

const { create } = Object;

/** @type {Record<number, OpenCall>} */
let openCalls = create(null);
let openCount = 0;
let callsMade = 0;

/** Requests count too. */
export const countOpenCalls = () => openCount + countAwaitedCalls();

/**
 * @param {string} name
 * @param {unknown[] | string} values or their JSON
 * @returns {number} the call's number
 */
function send(name, values) {
  // A session can keep a tool's function beyond the job that declared the tool.
  let tool = 0;
  while (tool < job.tools.length && job.tools[tool] !== name) tool++;
  if (tool === job.tools.length) throw new Error(`This job does not have the tool "${name}".`);
  const maxBytes = host.limit("toolArgumentsBytes");
  const maxDepth = host.limit("depth");
  const bounds = { root: "arguments", maxBytes, maxDepth: maxDepth + 1 };
  // The list itself is ours, so no `toJSON` on a prototype may replace it.
  const json = typeof values === "string" ? values : encode(setPrototypeOf(values, null), bounds);
  // Only now, since encoding can run code that makes calls of its own.
  const maxCalls = host.limit("toolCalls");
  if (callsMade >= maxCalls) {
    const error = new RangeError(`The script passed its limit of ${maxCalls} tool calls.`);
    throw withHint(error, `Ask for more in each call, or raise limits.maxToolCalls (now ${maxCalls}).`);
  }
  if (typeof json === "string" && host.callTool(callsMade, tool, json)) return callsMade++;

  const isDeep = json === Excess.depth;
  const fault = isDeep ? `nested more than ${maxDepth} levels deep` : `larger than their limit of ${maxBytes} bytes`;
  throw withHint(
    new RangeError(`The arguments of the tool "${name}" are ${fault}.`),
    `Send less in each call. The operator sets this limit with input.${isDeep ? "max_depth" : "max_tool_arguments"}.`,
  );
}

/**
 * @param {string} name
 * @returns {(...values: unknown[]) => Promise<unknown>}
 */
const callerOf =
  (name) =>
  (...values) =>
    new Promise((resolve, reject) => {
      const error = new Error();
      openCalls[send(name, values)] = { name, error, resolve, reject };
      openCount++;
    });

/** @type {LanguageRuntime["callTool"]} */
export function callToolWithJson(name, argumentsJson) {
  const number = send(name, argumentsJson);
  openCount++;
  return new Promise((resolve, reject) => void (openCalls[number] = { name, error: undefined, resolve, reject }));
}

/**
 * A name with dots is a path, and may pass through another tool. It is also kept whole, for brackets.
 * @param {any} tools
 * @param {string} name
 * @param {Function} caller
 */
function place(tools, name, caller) {
  let group = tools;
  let start = 0;
  for (let dot; (dot = indexOf(name, ".", start)) >= 0; start = dot + 1) {
    const key = slice(name, start, dot);
    if (!hasOwn(group, key) || !isGroup(group[key])) define(group, key, {});
    group = group[key];
  }
  const key = slice(name, start);
  if (hasOwn(group, key) && isGroup(group[key])) assign(caller, group[key]);
  define(group, key, caller);
  if (start > 0) define(tools, name, caller, false);
}

/** @param {unknown} value */
const isGroup = (value) => typeof value === "object" || typeof value === "function";

/**
 * @param {object} target
 * @param {any} source
 */
function assign(target, source) {
  for (const key in source) if (hasOwn(source, key)) define(target, key, source[key]);
}

/** Gives the script the tools in `job`, in place of those of any job before it. */
export function installTools() {
  if (job.tools.length === 0) return;
  const tools = {};
  for (let tool = 0; tool < job.tools.length; tool++) {
    const name = job.tools[tool];
    place(tools, name, callerOf(name));
    if (name === "dataProxy") define(realm, "dataProxy", { request: callerOf(name) });
  }
  define(realm, "tools", tools);
}

export function removeTools() {
  if (job.tools.length === 0) return;
  openCalls = create(null);
  openCount = callsMade = 0;
  job.tools = [];
  deleteProperty(realm, "tools");
  deleteProperty(realm, "dataProxy");
}

/**
 * @param {number} number
 * @param {boolean} isError
 * @param {string} json the value, or a JSON-RPC error object
 * @param {JsonFacts} facts
 */
export function settleCall(number, isError, json, facts) {
  const { name, error, resolve, reject } = openCalls[number];
  delete openCalls[number];
  openCount--;
  if (!error) return resolve({ isError, json });
  /** @type {any} */
  let answer;
  try {
    answer = decode(json, facts, `(the answer of ${name})`);
    if (!isError) return resolve(answer);
  } catch (thrown) {
    return reject(thrown);
  }
  const has = (/** @type {string} */ key) => typeof answer === "object" && answer !== null && hasOwn(answer, key);
  const message = has("message") ? answer.message : answer;
  define(error, "name", "ToolError", false);
  define(error, "message", typeof message === "string" ? message : `The tool "${name}" failed.`, false);
  define(error, "tool", name);
  if (has("code")) define(error, "code", answer.code);
  if (has("data")) define(error, "data", answer.data);
  reject(error);
}
