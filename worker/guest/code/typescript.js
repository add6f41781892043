/// <reference path="./sucrase.d.ts" />

import { HelperManager } from "sucrase/dist/esm/HelperManager.js";
import identifyShadowedGlobals from "sucrase/dist/esm/identifyShadowedGlobals.js";
import NameManager from "sucrase/dist/esm/NameManager.js";
import { parse } from "sucrase/dist/esm/parser/index.js";
import TokenProcessor from "sucrase/dist/esm/TokenProcessor.js";
import RootTransformer from "sucrase/dist/esm/transformers/RootTransformer.js";
import getTSImportedNames from "sucrase/dist/esm/util/getTSImportedNames.js";
import { toParseError } from "./javascript.js";
import { applyEdits, insert } from "./mapped_text.js";

/** @import { MappedText, ParseError } from "./mapped_text.js" */

/**
 * @param {MappedText} source
 * @returns {MappedText}
 */
function transform(source) {
  const { tokens, scopes } = parse(source.text, false, true, false);
  const nameManager = new NameManager(source.text, tokens);
  const helperManager = new HelperManager(nameManager);
  const tokenProcessor = new TokenProcessor(source.text, tokens, false, true, helperManager);
  identifyShadowedGlobals(tokenProcessor, scopes, getTSImportedNames(tokenProcessor));
  const context = { tokenProcessor, scopes, nameManager, helperManager, importProcessor: null };
  /** @type {{ code: string, mappings: (number | undefined)[] }} where each token went */
  const { code, mappings } = new RootTransformer(context, ["typescript"], false, {
    disableESTransforms: true,
  }).transform();
  return {
    text: code,
    origin(offset) {
      const index = mappings.findLastIndex((start) => start !== undefined && start <= offset);
      const { start, end } = tokens[Math.max(index, 0)];
      return source.origin(Math.min(start + offset - (mappings[index] ?? offset), end));
    },
  };
}

/**
 * Where the statement starts that Sucrase gave up on, if it may be an anonymous function or an object.
 * @param {string} text
 * @param {number} offset of the fault
 */
function expressionBefore(text, offset) {
  const before = text.slice(0, offset);
  const keyword = /(?:async[ \t]+)?function$/.exec(before.trimEnd());
  return keyword ? keyword.index : `\n${before}`.lastIndexOf("\n{");
}

/**
 * Removes the types, and turns enums and parameter properties into JavaScript. No type is checked.
 * @param {MappedText} source
 * @returns {MappedText | ParseError}
 */
export function stripTypes(source) {
  try {
    return transform(source);
  } catch (/** @type {any} */ thrown) {
    const error = toParseError(thrown, source);
    const start = expressionBefore(source.text, thrown.pos ?? 0);
    if (start < 0) return error;
    const exported = applyEdits(source, [insert(start, "export default ", start)]);
    try {
      return transform(exported);
    } catch (again) {
      return furthest(error, toParseError(again, exported));
    }
  }
}

/**
 * The reading that got further is more likely the one that was meant.
 * @param {ParseError} first
 * @param {ParseError} second
 */
export const furthest = (first, second) => ((second.offset ?? -1) > (first.offset ?? -1) ? second : first);
