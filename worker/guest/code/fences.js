// Finds the code in Markdown. A pattern only proposes a fence: the parsers say whether it lies inside a comment
// or a template literal of the code before it.

import { parseJavaScript } from "./javascript.js";
import { asSent, ParseError } from "./mapped_text.js";
import { stripTypes } from "./typescript.js";

/** @typedef {{ label: string, fence: number, start: number, end: number }} Block */

const JAVASCRIPT = /^(?:javascript|[cm]?js|jsx|node|nodejs|ecmascript|es6)$/;
const TYPESCRIPT = /^(?:typescript|[cm]?ts|tsx)$/;

/** @param {string} label */
const namesOurLanguage = (label) => JAVASCRIPT.test(label) || TYPESCRIPT.test(label);

/** @param {string} label of a block that is not in the job's language */
export function hintFor(label) {
  const known = namesOurLanguage(label)
    ? "javascript"
    : /^py/.test(label)
      ? "python"
      : /^(?:ba|z)?sh/.test(label) && "shell";
  return known
    ? `Send it with \`language: "${known}"\`.`
    : "Only JavaScript, TypeScript, Python and the shell run here.";
}

/**
 * Whether the text from `start` is code that has a comment or a template literal open at `offset`.
 * @param {string} text
 * @param {number} start
 * @param {number} offset
 */
function isQuoted(text, start, offset) {
  const before = text.slice(start, offset);
  const mayBeInComment = before.includes("/*") && text.includes("*/", offset);
  if (!mayBeInComment && !before.includes("`")) return false;
  return [parseJavaScript, stripTypes].some((read) => {
    const result = read(asSent(before));
    if (!(result instanceof ParseError)) return false;
    return result.message === "Unterminated comment"
      ? mayBeInComment
      : result.message.startsWith("Unterminated template");
  });
}

/**
 * @param {string} text
 * @param {string} marker of the opening fence
 * @param {number} start of the block's content
 * @param {boolean} isCode
 * @returns {[contentEnd: number, blockEnd: number]}
 */
function findClosingFence(text, marker, start, isCode) {
  const fence = `${marker}${marker[0]}*[ \\t]*$`;
  // One that shares its line with code is not Markdown, so it counts only where there is no other.
  for (const pattern of [new RegExp(`^[ \\t]*${fence}`, "gm"), new RegExp(fence, "gm")]) {
    pattern.lastIndex = start;
    /** @type {RegExpExecArray | undefined} */
    let found;
    for (found of text.matchAll(pattern)) {
      if (!isCode || !isQuoted(text, start, found.index)) break;
    }
    if (found) return [found.index, found.index + found[0].length];
  }
  return [text.length, text.length];
}

/**
 * @param {string} text
 * @returns {Generator<Block>}
 */
function* findBlocks(text) {
  const opening = /(`{3,}|~{3,})[ \t]*([\w+#-]*)/g;
  let hasSeenBlock = false;
  for (let found; (found = opening.exec(text));) {
    const { index: fence, 1: marker } = found;
    const label = found[2].toLowerCase();
    const lead = text.slice(text.lastIndexOf("\n", fence) + 1, fence);
    const rest = /^.*/.exec(text.slice(opening.lastIndex))?.[0] ?? "";
    const followsProse = namesOurLanguage(label) && !rest.trim() && !lead.includes("//");
    if ((lead.trim() && !followsProse) || (!hasSeenBlock && isQuoted(text, 0, fence))) continue;
    hasSeenBlock = true;

    if (rest.includes(marker)) {
      const isLabelled = namesOurLanguage(label);
      const start = isLabelled ? opening.lastIndex : fence + marker.length;
      const end = opening.lastIndex + rest.lastIndexOf(marker);
      yield { label: isLabelled ? label : "", fence, start, end };
      opening.lastIndex += rest.length;
    } else {
      const start = opening.lastIndex + rest.length;
      const [end, blockEnd] = findClosingFence(text, marker, start, !label || namesOurLanguage(label));
      yield { label, fence, start, end };
      opening.lastIndex = blockEnd;
    }
  }
}

/**
 * The range of `text` to run: its first block that is labelled as code, else its first without a label.
 * @param {string} text
 * @param {string[]} warnings
 * @returns {{ start: number, end: number, isTypeScript?: boolean }}
 */
export function findCode(text, warnings) {
  const blocks = text.includes("```") || text.includes("~~~") ? [...findBlocks(text)] : [];
  if (blocks.length === 0) return { start: 0, end: text.length };

  const labelled = blocks.filter(({ label }) => namesOurLanguage(label));
  const candidates = labelled.length > 0 ? labelled : blocks.filter(({ label }) => !label);
  if (candidates.length === 0) {
    const [{ label, fence }] = blocks;
    throw new ParseError(`The fenced block is labelled "${label}"`, fence, hintFor(label));
  }
  if (candidates.length > 1) warnings.push(`The text has ${candidates.length} blocks of code. Only the first was run.`);
  const [{ label, fence, start, end }] = candidates;
  // A prompt that opens the fence for the model leaves only the closing one in the answer.
  if (!label && blocks.length === 1 && !text.slice(start).trim()) return { start: 0, end: fence };
  return { start, end, isTypeScript: TYPESCRIPT.test(label) };
}
