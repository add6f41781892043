"use strict";

/** @import { Approve, ToolDefinition, Validation } from "../index.js" */
/** @import { Handler } from "./handlers.js" */

const { messageOf, userError } = require("../failures.js");
const { pathOf } = require("../values/encode.js");
const { isPlainObject } = require("../values/plain.js");
const { findIssues } = require("./json_schema.js");

const TYPED = Symbol.for("sandboxd.typedTool");
const ISSUES_SHOWN = 10;
const SCHEMA = ["object", "function"];
/** @type {Record<string, string[]>} what `typeof` may give for each member of a definition */
const MEMBERS = {
  description: ["string"],
  inputSchema: SCHEMA,
  inputJsonSchema: ["object"],
  outputSchema: SCHEMA,
  needsApproval: ["boolean", "function"],
  execute: ["function"],
};

/** @param {ToolDefinition<any, any>} definition */
function tool(definition) {
  if (!isPlainObject(/** @type {unknown} */ (definition)))
    throw new TypeError("A tool's definition must be a plain object.");
  for (const [name, value] of Object.entries(definition)) {
    // A misspelt `needsApproval` or `inputSchema` would otherwise let every call through.
    if (!Object.hasOwn(MEMBERS, name)) {
      throw new TypeError(`A tool has no "${name}". It has ${Object.keys(MEMBERS).join(", ")}.`);
    }
    if (value === undefined) continue;
    if (MEMBERS[name] === SCHEMA) {
      if (!value?.["~standard"] && !isPlainObject(value)) {
        throw new TypeError(`A tool's "${name}" must be a JSON Schema or a Standard Schema.`);
      }
    } else if (!MEMBERS[name].includes(typeof value)) {
      throw new TypeError(`A tool's "${name}" must be of type ${MEMBERS[name].join(" or ")}.`);
    }
  }
  if (!definition.execute) throw new TypeError('A tool needs the function "execute".');
  return { ...definition, [TYPED]: true };
}

/**
 * @param {any} value
 * @returns {ToolDefinition<any, any> | undefined} the value, if `tool` made it
 */
const definitionOf = (value) => (value?.[TYPED] ? value : undefined);

/**
 * @param {any} schema of either kind
 * @param {unknown} value
 * @returns {Validation<unknown> | Promise<Validation<unknown>>}
 */
function validate(schema, value) {
  if (schema["~standard"]) return schema["~standard"].validate(value);
  const issues = findIssues(schema, value);
  return issues.length > 0 ? { issues } : { value };
}

/**
 * @param {string} name
 * @param {NonNullable<Validation<unknown>["issues"]>} found
 */
function invalidArguments(name, found) {
  const issues = found.slice(0, ISSUES_SHOWN).map(({ path = [], message }) => ({
    path: Array.from(path, (step) => (typeof step === "object" ? step.key : step)).map((key) =>
      typeof key === "number" ? key : String(key),
    ),
    message,
  }));
  const faults = issues.map(({ path, message }) =>
    path.length > 0 ? `${pathOf("", path).replace(/^\./, "")}: ${message}` : message,
  );
  const error = new Error(`Invalid arguments for the tool "${name}": ${faults.join("; ")}`);
  return Object.assign(error, { code: "INVALID_ARGUMENTS", data: { issues } });
}

/**
 * @param {string} name
 * @param {ToolDefinition<any, any>} definition
 * @param {unknown[]} args
 */
async function inputOf(name, { inputSchema }, args) {
  if (args.length > 1) throw invalidArguments(name, [{ message: `expected one argument, not ${args.length}` }]);
  if (!inputSchema) return args[0];
  const result = await validate(inputSchema, args.length > 0 ? args[0] : {});
  if (result.issues) throw invalidArguments(name, result.issues);
  return result.value;
}

/**
 * @param {string} name
 * @param {ToolDefinition<any, any>} definition
 * @param {Approve | undefined} approve
 * @returns {Handler}
 */
function typedHandler(name, definition, approve) {
  const { needsApproval } = definition;
  /** @type {Handler["run"]} */
  const run = async (signal, args) => {
    const input = await inputOf(name, definition, args);
    // A schema can be async, and the job may have ended meanwhile.
    signal.throwIfAborted();
    return definition.execute(input, { signal });
  };
  /** @type {Handler["run"]} */
  const ask = async (signal, args) => {
    const input = await inputOf(name, definition, args);
    if (typeof needsApproval === "function" && !(await needsApproval(input))) return { approved: true };
    signal.throwIfAborted();
    const answer = await approve?.({ name, input, signal });
    const { approved, reason } =
      typeof answer === "object" && answer ? answer : { approved: answer, reason: undefined };
    return { approved: approved === true, reason };
  };
  return { definition, run, ask: needsApproval ? ask : undefined };
}

/** Converting hundreds of schemas for each search would take longer than the search. */
const converted = { input: new WeakMap(), output: new WeakMap() };

/**
 * @param {string} name
 * @param {any} schema
 * @param {"input" | "output"} side
 */
function jsonSchemaOf(name, schema, side) {
  const standard = schema?.["~standard"];
  if (!standard) return schema;
  try {
    if (!standard.jsonSchema)
      throw new Error(`this ${standard.vendor} schema does not implement Standard JSON Schema.`);
    // Otherwise zod refuses a whole schema for one transform, Date or BigInt in it.
    const libraryOptions = standard.vendor === "zod" ? { unrepresentable: "any" } : undefined;
    const json = converted[side].get(schema) ?? standard.jsonSchema[side]({ target: "draft-2020-12", libraryOptions });
    converted[side].set(schema, json);
    return json;
  } catch (thrown) {
    const hint = side === "input" ? "Give the tool an inputJsonSchema too." : "Give a JSON Schema in its place.";
    throw userError("INVALID_REQUEST", `tools.${name}.${side}Schema cannot be described: ${messageOf(thrown)}`, hint);
  }
}

/**
 * What the daemon needs to declare a tool.
 * @param {string} name
 * @param {ToolDefinition<any, any>} definition
 */
const entryOf = (name, { description, inputSchema, inputJsonSchema, outputSchema, needsApproval }) => ({
  name,
  description,
  inputSchema: inputJsonSchema ?? jsonSchemaOf(name, inputSchema, "input"),
  outputSchema: jsonSchemaOf(name, outputSchema, "output"),
  needsApproval: needsApproval ? true : undefined,
});

module.exports = { definitionOf, entryOf, tool, typedHandler, validate };
