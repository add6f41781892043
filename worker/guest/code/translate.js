// From code in any shape to the body of a function that V8 can compile.

import { findCode } from "./fences.js";
import { returnValue } from "./inference.js";
import { parseJavaScript } from "./javascript.js";
import { PersistentNames } from "./persistent_names.js";
import { applyEdits, asSent, HELPER, insert, ParseError, slice } from "./mapped_text.js";
import { ModuleSyntax } from "./module_syntax.js";
import { lowerNamespaces } from "./namespaces.js";
import { furthest, stripTypes } from "./typescript.js";

/**
 * @import { MappedText } from "./mapped_text.js"
 * @typedef {{ source: MappedText, tree: import("./javascript.js").Tree }} Parsed
 */

/**
 * @param {MappedText | ParseError} source
 * @returns {Parsed | ParseError}
 */
function parse(source) {
  if (source instanceof ParseError) return source;
  const tree = parseJavaScript(source);
  if (tree instanceof ParseError) return tree;
  const edits = lowerNamespaces(tree.body);
  return edits.length > 0 ? parse(applyEdits(source, edits)) : { source, tree };
}

/**
 * @param {MappedText} source
 * @param {boolean} prefersTypeScript
 */
function parseEitherLanguage(source, prefersTypeScript) {
  const first = parse(prefersTypeScript ? stripTypes(source) : source);
  if (!(first instanceof ParseError)) return first;
  const second = parse(prefersTypeScript ? source : stripTypes(source));
  if (!(second instanceof ParseError)) return second;
  // Where both stop at one place, Acorn's message names the token.
  throw prefersTypeScript ? furthest(second, first) : furthest(first, second);
}

/**
 * @param {string} code
 * @param {JobOptions} options
 * @param {string[]} warnings
 * @returns {MappedText} a body that returns the job as a function, which takes a ScriptHelper
 * @throws {ParseError}
 */
export function translate(code, { language, form, inSession }, warnings) {
  const { start, end, isTypeScript } = findCode(code, warnings);
  const shebang = /^\s*#!.*/.exec(code.slice(start, end))?.[0] ?? "";
  const { source, tree } = parseEitherLanguage(
    slice(asSent(code), start + shebang.length, end),
    language ? language === "typescript" : Boolean(isTypeScript),
  );

  const { text } = source;
  const module = new ModuleSyntax(tree.body, text, { inSession });
  const persistent = inSession ? new PersistentNames(module, text) : undefined;
  const isStrict = tree.body.some((node) => "directive" in node && node.directive === "use strict");
  // V8 tells where any value was thrown, unless an async function turns it into a rejection.
  const kind = text.includes("await") ? "async function" : "function";
  return applyEdits(source, [
    insert(0, `return(${kind}(${HELPER}){${isStrict ? '"use strict";' : ""}${persistent?.prologue ?? ""}`),
    ...module.edits,
    ...tree.importMetas.map(({ start, end }) => ({ start, end, text: `${HELPER}.meta`, blame: start })),
    ...(persistent?.edits ?? []),
    ...(form === "body" ? [] : returnValue(module, text.length, { form, inSession }, warnings)),
    insert(text.length, "\n})"),
  ]);
}
