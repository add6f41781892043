"use strict";

/** @import { Outcome, Sandbox } from "../../index.js" */
/** @import { CodeResult, CodeToolOptions, SearchToolOptions } from "./index.js" */
/** @import { Execution } from "./script_tools.js" */

const { SandboxError } = require("../../failures.js");
const { jsonSafe } = require("../results.js");
const { SDK_SCHEMA, scriptTools } = require("./script_tools.js");

const RUNS_CODE =
  "Runs code in a sandbox, and gives its value and its log. The description of `code` says what the code can use.";
const SEARCHES = "Finds the tools that code in the sandbox can call, and gives their declarations.";
const IN_SESSION = "\n\nVariables and files last from one call to the next.";
/** Neither the script's fault nor the system's, so no change to the code would help. */
const SET_UP_FAULTS = ["INVALID_REQUEST", "NOT_FOUND", "SESSION_NOT_FOUND", "FORBIDDEN", "TENANT_LIMIT", "ABORTED"];

const refuse = () => ({ approved: false, reason: "This application cannot ask for approval from inside code." });

/**
 * The SDK's schema of an object with one string. Of all that a model sees of a tool, only this may be a promise.
 * @param {string} field
 * @param {() => string | Promise<string>} describe
 */
const oneString = (field, describe) => ({
  [SDK_SCHEMA]: true,
  get jsonSchema() {
    return Promise.resolve(describe()).then((description) => ({
      type: "object",
      properties: { [field]: { type: "string", description } },
      required: [field],
      additionalProperties: false,
    }));
  },
  validate: (/** @type {any} */ value) =>
    typeof value?.[field] === "string"
      ? { success: true, value }
      : { success: false, error: new TypeError(`${field} must be a string.`) },
});

/**
 * The marker is not enumerable, as the SDK's own is not: a copy with another `execute` must not be bound in its place.
 * @param {object} tools
 * @param {(tools: object) => object} toolWith
 */
function asCaller(tools, toolWith) {
  const bind = (/** @type {object} */ routed) => toolWith({ ...tools, ...routed });
  return Object.defineProperty(toolWith(tools), "experimental_toolCaller", { value: { type: "local", bind } });
}

/**
 * @param {Outcome} outcome
 * @returns {CodeResult}
 */
function resultOf(outcome) {
  const { logs, logsTruncated, stateReset } = outcome;
  const rest = { logs, ...(logsTruncated && { logsTruncated }), ...(stateReset && { stateReset }) };
  if (outcome.ok) return { ok: true, value: jsonSafe(outcome.value), ...rest };
  const { code, name, message, line, sourceLine, hint, isSystemError } = outcome.error;
  if (isSystemError || SET_UP_FAULTS.includes(code)) throw new SandboxError(outcome);
  return { ok: false, error: { code, name, message, line, sourceLine, hint }, ...rest };
}

/**
 * @param {Sandbox} sandbox
 * @param {CodeToolOptions} [options]
 */
function codeTool(
  sandbox,
  { tools = {}, description = RUNS_CODE, approve = refuse, session, toolSearch, ...job } = {},
) {
  const { env, language, limits, locale, network, profile, timeZone } = job;
  const terms = { env, language, limits, locale, network, profile, timeZone, toolSearch };
  return asCaller(tools, (bound) => ({
    description,
    inputSchema: oneString("code", async () => {
      const { prompt } = await sandbox.describe({ ...terms, tools: await scriptTools(bound) });
      return session ? prompt + IN_SESSION : prompt;
    }),
    /** @type {(input: { code: string }, execution?: Execution) => Promise<CodeResult>} */
    execute: async ({ code }, execution) => {
      const options = { ...job, approve, tools: await scriptTools(bound, execution), signal: execution?.abortSignal };
      return resultOf(await (session ?? sandbox).execute(code, undefined, options));
    },
  }));
}

/**
 * @param {Sandbox} sandbox
 * @param {SearchToolOptions} [options]
 */
const searchTool = (sandbox, { tools = {}, language, profile } = {}) =>
  asCaller(tools, (bound) => ({
    description: SEARCHES,
    inputSchema: oneString("query", () => "Words for what the tool should do, or the names of tools."),
    /** @type {(input: { query: string }, execution?: Execution) => Promise<string>} */
    execute: async ({ query }, execution) => {
      const options = { language, profile, tools: await scriptTools(bound), signal: execution?.abortSignal };
      return (await sandbox.searchTools(query, options)).prompt;
    },
  }));

module.exports = { codeTool, searchTool };
