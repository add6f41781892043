"use strict";

// From the AI SDK's tools to a script's. The SDK checks nothing about a call that a tool caller makes.

/** @typedef {{ toolCallId: string, context?: unknown, abortSignal?: AbortSignal }} Execution of the outer call */

const { definitionOf, tool, validate } = require("../../tools/typed.js");

/** Marks what the SDK's `jsonSchema` and `zodSchema` make. */
const SDK_SCHEMA = Symbol.for("vercel.ai.schema");

/**
 * @param {any} error of a failed validation: zod's, or the SDK's with a Standard Schema's issues as its cause
 * @returns {{ message: string }[]}
 */
const issuesOf = (error) => [error?.issues, error?.cause].find(Array.isArray) ?? [{ message: String(error?.message) }];

/**
 * @param {any} given one of the SDK's kinds of schema
 * @returns {Promise<{ schema?: any, json?: any }>} one that `tool` takes, and its JSON Schema if it cannot give that
 */
async function schemaOf(given) {
  if (given == null || given["~standard"]) return { schema: given ?? undefined };
  if (typeof given === "function") return schemaOf(given());
  const json = await given.jsonSchema;
  if (!given.validate) return { schema: json ?? given };
  const check = async (/** @type {unknown} */ value) => {
    const result = await given.validate(value);
    return result.success ? { value: result.value } : { issues: issuesOf(result.error) };
  };
  return { schema: { "~standard": { vendor: "ai", validate: check } }, json };
}

/**
 * A tool that streams has its answer last.
 * @param {any} output
 */
async function finalValue(output) {
  if (typeof output?.[Symbol.asyncIterator] !== "function") return output;
  let last;
  for await (last of output);
  return last;
}

/**
 * @param {string} name
 * @param {any} given
 * @param {(signal?: AbortSignal) => Execution} nextExecution
 */
async function scriptTool(name, given, nextExecution) {
  if (typeof given?.execute !== "function") throw new TypeError(`Code cannot call "${name}": it has no execute.`);
  const [input, output, context] = await Promise.all(
    [given.inputSchema, given.outputSchema, given.contextSchema].map(schemaOf),
  );
  const executionOf = async (/** @type {AbortSignal | undefined} */ signal) => {
    const execution = nextExecution(signal);
    if (!context.schema) return execution;
    const result = await validate(context.schema, execution.context);
    if (result.issues) throw new Error(`The application gave the tool "${name}" a context that does not fit it.`);
    return { ...execution, context: result.value };
  };
  const { description, needsApproval } = given;
  return tool({
    description: typeof description === "string" ? description : undefined,
    inputSchema: input.schema,
    inputJsonSchema: input.json,
    outputSchema: output.json ?? output.schema,
    needsApproval:
      typeof needsApproval === "function"
        ? async (value) => given.needsApproval(value, await executionOf(undefined))
        : Boolean(needsApproval),
    execute: async (value, { signal }) => finalValue(given.execute(value, await executionOf(signal))),
  });
}

/**
 * @param {object} tools
 * @param {Execution} [execution] not needed to declare them
 */
async function scriptTools(tools, execution = { toolCallId: "" }) {
  let calls = 0;
  const nextExecution = (abortSignal = execution.abortSignal) => ({
    ...execution,
    toolCallId: `${execution.toolCallId}:${++calls}`,
    abortSignal,
  });
  const entries = Object.entries(tools).map(async ([name, given]) => {
    const isOurs = given === undefined || typeof given === "function" || definitionOf(given);
    return [name, isOurs ? given : await scriptTool(name, given, nextExecution)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

module.exports = { SDK_SCHEMA, scriptTools };
