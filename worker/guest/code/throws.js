// V8 forgets where an async function threw a value that is no Error. The code often leaves only one choice.

import { parseJavaScript } from "./javascript.js";
import { ParseError } from "./mapped_text.js";

/**
 * @param {any} node any part of a syntax tree
 * @returns {import("acorn").ThrowStatement[]}
 */
function throwsIn(node) {
  if (typeof node !== "object" || node === null) return [];
  return [...(node.type === "ThrowStatement" ? [node] : []), ...Object.values(node).flatMap(throwsIn)];
}

/**
 * @param {import("acorn").Expression} node
 * @param {string} type
 * @param {string} text
 * @returns {boolean | undefined} undefined where the expression does not show it
 */
function gives(node, type, text) {
  switch (node.type) {
    case "Literal":
      return String(node.value) === text;
    case "TemplateLiteral":
      return type === "string";
    case "ObjectExpression":
    case "ArrayExpression":
      return type === "object";
    case "NewExpression":
      return node.callee.type === "Identifier" && node.callee.name.endsWith("Error") ? false : undefined;
    default:
      return undefined;
  }
}

/**
 * The offset of the one `throw` that can have thrown a value, if its own text shows that it throws the like.
 * @param {import("./mapped_text.js").MappedText} source
 * @param {string} type of the value
 * @param {string} text the value as it is shown
 */
export function findThrow(source, type, text) {
  const tree = source.text.includes("throw") ? parseJavaScript(source) : undefined;
  if (tree instanceof ParseError) return undefined;
  const choices = throwsIn(tree).filter(({ argument }) => gives(argument, type, text) !== false);
  return choices.length === 1 && gives(choices[0].argument, type, text) ? choices[0].start : undefined;
}
