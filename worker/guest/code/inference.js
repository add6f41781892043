// Works out what a job's value is where no `return` gives one.

import { HELPER, insert } from "./mapped_text.js";

/**
 * @import { ExpressionStatement, Node, Statement } from "acorn"
 * @import { ModuleSyntax } from "./module_syntax.js"
 */

/** @param {Node | null | undefined} node */
const isFunction = (node) => node?.type === "ArrowFunctionExpression" || node?.type === "FunctionExpression";

/** @param {Statement} node */
const doesNothing = (node) =>
  node.type === "EmptyStatement" ||
  node.type === "FunctionDeclaration" ||
  (node.type === "ExpressionStatement" && node.directive === "use strict");

/**
 * The expressions that can be the last thing that `node` does.
 * @param {Statement | null | undefined} node
 * @returns {ExpressionStatement[]}
 */
function lastExpressions(node) {
  switch (node?.type) {
    case "ExpressionStatement":
      return [node];
    case "BlockStatement":
      return lastExpressions(node.body.findLast((each) => !doesNothing(each)));
    case "IfStatement":
      return [node.consequent, node.alternate].flatMap(lastExpressions);
    case "TryStatement":
      return [node.block, node.handler?.body].flatMap(lastExpressions);
    default:
      return [];
  }
}

/**
 * @param {any} node any part of a syntax tree
 * @param {string} name
 * @returns {boolean}
 */
function mentions(node, name) {
  if (typeof node !== "object" || node === null) return false;
  if (node.type === "Identifier") return node.name === name;
  return Object.entries(node).some(
    ([role, part]) => (node.computed || (role !== "key" && role !== "property")) && mentions(part, name),
  );
}

/**
 * The function to run in code that only declares things.
 * @param {ModuleSyntax} module
 * @param {string[]} warnings
 */
function declaredEntry({ statements, exported }, warnings) {
  /** @type {{ name: string, isExported: boolean }[]} */
  const functions = [];
  /** @type {unknown[]} */
  const initializers = [];
  for (const node of statements) {
    const isExported = exported.has(node);
    if (node.type === "FunctionDeclaration") {
      functions.push({ name: node.id.name, isExported });
    } else if (node.type === "VariableDeclaration") {
      for (const { id, init } of node.declarations) {
        if (id.type === "Identifier" && isFunction(init)) functions.push({ name: id.name, isExported });
        else initializers.push(init);
      }
    } else if (node.type !== "ClassDeclaration" && !doesNothing(node)) {
      return undefined;
    }
  }
  if (functions.length === 0) return undefined;

  const choices = functions.length > 1 ? functions.filter(({ isExported }) => isExported) : functions;
  const entry = functions.find(({ name }) => name === "main") ?? (choices.length === 1 ? choices[0] : undefined);
  // After `const result = await main()`, a call of ours would repeat its effects.
  if (entry && !mentions(initializers, entry.name)) return entry.name;
  warnings.push(
    entry
      ? "The code ends with a declaration, so its value is null. End it with an expression or a return."
      : "The code declares several functions, so none was run. Name one main, or end the code with a call.",
  );
  return undefined;
}

/**
 * @param {ModuleSyntax} module
 * @param {number} end of the code
 * @param {Pick<JobOptions, "form" | "inSession">} options
 * @param {string[]} warnings
 * @returns {import("./mapped_text.js").Edit[]} that make the code return its value
 */
export function returnValue(module, end, { form, inSession }, warnings) {
  const call = `(${HELPER}.data)`;
  const name = module.defaultExport;
  if (name) return [insert(end, `\n;return typeof ${name}=="function"?${name}${call}:${name}`)];

  const last = lastExpressions(module.statements.findLast((node) => !doesNothing(node)));
  if (last.length > 0) {
    return last.flatMap(({ start, expression }) => [
      insert(start, "return(", start),
      insert(expression.end, isFunction(expression) && form !== "repl" ? `)${call}` : ")"),
    ]);
  }
  const entry = !inSession && declaredEntry(module, warnings);
  return entry ? [insert(end, `\n;return ${entry}${call}`)] : [];
}
