"use strict";

/** @import { Sandbox } from "../index.js" */
/** @import { AdapterOptions } from "./options.js" */
/** @import { ExecutionResult, IsolateConfig, IsolateDriver } from "./tanstack.js" */

const { tool } = require("../tools/typed.js");
const { explain, jsonSafe } = require("./results.js");

const BINDINGS_AS_GLOBALS = "Object.assign(globalThis, globalThis.tools);\n";

/** @type {Record<string, string | undefined>} TanStack reads a line's level from these */
const LOG_PREFIXES = { error: "ERROR: ", warn: "WARN: ", info: "INFO: " };

/**
 * @param {Sandbox} sandbox
 * @param {AdapterOptions} options
 * @param {IsolateConfig} config
 */
function createContext(sandbox, options, { bindings, timeout = 30_000, memoryLimit }) {
  const disposal = new AbortController();
  // TanStack checks only Standard Schemas, and its message leaves out the field.
  const tools = Object.fromEntries(
    Object.entries(bindings).map(([name, binding]) => [
      name,
      tool({ inputSchema: binding.inputSchema, execute: (input) => binding.execute(input) }),
    ]),
  );
  const limits = { timeoutMs: timeout, memoryMb: memoryLimit, ...options.limits };
  return {
    /**
     * @param {string} code
     * @returns {Promise<ExecutionResult<any>>}
     */
    async execute(code) {
      const outcome = await sandbox.execute(BINDINGS_AS_GLOBALS + code, undefined, {
        ...options,
        language: "javascript",
        form: "body",
        limits,
        tools,
        signal: disposal.signal,
      });
      const logs = outcome.logs.map(({ level, message }) => (LOG_PREFIXES[level] ?? "") + message);
      if (outcome.ok) return { success: true, value: jsonSafe(outcome.value), logs };
      const { error } = outcome;
      const message = explain(error, BINDINGS_AS_GLOBALS);
      return { success: false, error: { name: error.name ?? error.code, message, code: error.code }, logs };
    },
    dispose: async () => disposal.abort(),
  };
}

/**
 * @param {Sandbox} sandbox
 * @param {AdapterOptions} [options]
 * @returns {IsolateDriver}
 */
const isolateDriver = (sandbox, options = {}) => ({
  createContext: async (config) => createContext(sandbox, options, config),
});

module.exports = { isolateDriver };
