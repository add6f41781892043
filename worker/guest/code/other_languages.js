// Finds Python or shell code in Markdown. There is no parser for those here, so a fence counts as part of the
// code if the text before it has a triple-quoted string, a quotation or a here-document open.

import { hintFor } from "./fences.js";
import { failureJson, placeOf } from "./reports.js";

/** @typedef {{ label: string, fence: number, start: number, end: number }} Block */

/** @type {Record<string, RegExp>} each match is a comment, a closed quotation, or (group `open`) one left open */
const QUOTATIONS = {
  python: /#.*|("""|''')(?:\\[^]|[^\\])*?\1|(?<open>"""|''')|(["'])(?:\\.|[^\\\n])*?\3/g,
  // An apostrophe within a word is prose.
  shell:
    /(?<!\S)#.*|(?<!<)<<-?\s*\\?(["']?)(\w+)\1[^]*?^\t*\2$|\b'\b|'[^']*'|"(?:\\[^]|[^\\"])*"|(?<open>(?<!<)<<-?\s*\\?["']?[A-Za-z_]|(?<!\w)["'])/gm,
};

/** @type {(before: string, language: string) => boolean} */
const endsInQuotation = (before, language) => before.matchAll(QUOTATIONS[language]).some(({ groups }) => groups?.open);

/**
 * @param {string} text
 * @param {string} language
 * @param {string[]} labels
 * @returns {Generator<Block>}
 */
function* findBlocks(text, language, labels) {
  const opening = /^([^\n`~]*)(`{3,}|~{3,})[ \t]*([\w+#-]*)[^\n`]*$/gm;
  let hasSeenBlock = false;
  for (let found; (found = opening.exec(text));) {
    const { index: fence, 1: lead, 2: marker } = found;
    const label = found[3].toLowerCase();
    const isCode = !label || labels.includes(label);
    const followsProse = labels.includes(label) && !/[#"']/.test(lead) && found[0].trim().endsWith(found[3]);
    if ((lead.trim() && !followsProse) || (!hasSeenBlock && endsInQuotation(text.slice(0, fence), language))) continue;
    hasSeenBlock = true;

    const start = opening.lastIndex;
    const closing = new RegExp(`^[ \\t]*${marker}${marker[0]}*[ \\t]*$`, "gm");
    closing.lastIndex = start;
    const fences = [...text.matchAll(closing)];
    const last =
      fences.find(({ index }) => !isCode || !endsInQuotation(text.slice(start, index), language)) ?? fences[0];
    yield { label, fence, start, end: last?.index ?? text.length };
    opening.lastIndex = last ? last.index + last[0].length : text.length;
  }
}

/**
 * The first block that is labelled as the language, else the first without a label. Its lines keep their numbers.
 * @param {string} text
 * @param {string} language
 * @param {string[]} labels
 * @returns {{ code: string, warning?: string, failure?: string }} `failure` is the text of a Failure frame
 */
export function withoutFences(text, language, labels) {
  const blocks = text.includes("```") || text.includes("~~~") ? [...findBlocks(text, language, labels)] : [];
  if (blocks.length === 0) return { code: text };

  const labelled = blocks.filter(({ label }) => labels.includes(label));
  const candidates = labelled.length > 0 ? labelled : blocks.filter(({ label }) => !label);
  if (candidates.length === 0) {
    const [{ label, fence }] = blocks;
    const details = { name: "SyntaxError", message: `The fenced block is labelled "${label}"`, hint: hintFor(label) };
    return { code: "", failure: failureJson(details, placeOf(text, fence)) };
  }
  const [{ label, fence, start, end }] = candidates;
  // A prompt that opens the fence for the model leaves only the closing one in the answer.
  if (!label && blocks.length === 1 && !text.slice(start).trim()) return { code: text.slice(0, fence) };
  return {
    code: text.slice(0, start).replace(/[^\n]/g, "") + text.slice(start, end),
    warning: candidates.length > 1 ? `The text has ${candidates.length} blocks of code. Only the first was run.` : "",
  };
}
