"use strict";

/** @import { Sandbox } from "../index.js" */
/** @import { ExecuteResult, Executor, Provider } from "./cloudflare.js" */
/** @import { AdapterOptions } from "./options.js" */

const { messageOf } = require("../failures.js");
const { explain } = require("./results.js");

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const FENCED = /^\s*```\w*[ \t]*\r?\n([^]*?)```\s*$/;

/** JavaScript's reserved words, with those of its third edition, which codemode avoids too. */
const RESERVED = new Set(
  `await break case catch class const continue debugger default delete do else enum export extends false finally for
  function if import in instanceof new null return super switch this throw true try typeof var void while with yield
  arguments eval implements interface let package private protected public static undefined
  abstract boolean byte char double final float goto int long native short synchronized throws transient volatile`.split(
    /\s+/,
  ),
);

/**
 * The name under which codemode declares a tool to its model. Its own function for this does not load in Node.
 * @param {string} name
 */
function declaredName(name) {
  const word = name.replace(/[\s.-]/g, "_").replace(/[^\w$]/g, "");
  return RESERVED.has(word) ? `${word}_` : IDENTIFIER.test(word) ? word : `_${word}`;
}

/** @param {Provider[]} providers */
function toolsOf(providers) {
  const tools = Object.create(null);
  for (const { name, fns } of providers) {
    if (!IDENTIFIER.test(name)) throw new Error(`The provider's name "${name}" is not an identifier.`);
    if (name in tools) throw new Error(`Two providers are named "${name}".`);
    const group = (tools[name] = Object.create(null));
    for (const [original, call] of Object.entries(fns)) {
      const declared = declaredName(original);
      if (declared in group) throw new Error(`"${original}" and another tool are both ${name}.${declared}.`);
      group[declared] = call;
    }
  }
  return tools;
}

/**
 * Makes each provider a global. It is a declaration, so that the code after it keeps its shape.
 * @param {Provider[]} providers
 */
const setupOf = (providers) =>
  [
    "const __providers = await (async (__tools) => {",
    ...providers.map(({ name }) => `globalThis.${name} = __tools?.${name} ?? {};`),
    ...providers.map(({ prelude = "" }) => `${prelude}\n;`),
    "})(globalThis.tools);\n",
  ].join("\n");

/**
 * @param {Sandbox} sandbox
 * @param {AdapterOptions} options
 * @param {string} code
 * @param {Provider[]} providers
 * @returns {Promise<ExecuteResult>}
 */
async function execute(sandbox, options, code, providers) {
  const tools = toolsOf(providers);
  const setup = setupOf(providers);
  const outcome = await sandbox.execute(setup + (code.match(FENCED)?.[1] ?? code), undefined, {
    ...options,
    language: "javascript",
    tools,
  });
  const logs = outcome.logs.map(({ level, message }) =>
    level === "warn" || level === "error" ? `[${level}] ${message}` : message,
  );
  if (outcome.ok) return { result: outcome.value, logs };
  const { error } = outcome;
  return { result: undefined, error: `${error.name ?? error.code}: ${explain(error, setup)}`, logs };
}

/**
 * @param {Sandbox} sandbox
 * @param {AdapterOptions} [options]
 * @returns {Executor}
 */
const codemodeExecutor = (sandbox, options = {}) => ({
  async execute(code, providers, extras) {
    try {
      if (extras?.connectors?.length) throw new Error("Connectors need Cloudflare's runtime. Use providers.");
      const list = Array.isArray(providers) ? providers : [{ name: "codemode", fns: providers }];
      return await execute(sandbox, options, code, list);
    } catch (thrown) {
      return { result: undefined, error: messageOf(thrown) };
    }
  },
});

module.exports = { codemodeExecutor };
