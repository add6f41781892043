// What differs between two texts, and patches, for diff, patch and git.

import { applyPatch, diffArrays, parsePatch, reversePatch } from "diff";

/**
 * @typedef {{ oldStart: number, oldEnd: number, newStart: number, newEnd: number }} Edit lines that give way to others
 */

/** Each character is a byte, so that text in any encoding passes through. */
export const linesOf = (/** @type {Buffer} */ content) => content.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
export const isBinary = (/** @type {Buffer} */ content) => content.subarray(0, 8000).includes(0);

/** @type {(before: string[], after: string[]) => Edit[]} */
export function editsBetween(before, after) {
  /** @type {Edit[]} */
  const edits = [];
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after)) {
    const last = edits.at(-1);
    if ((added || removed) && !(last?.oldEnd === oldAt && last.newEnd === newAt))
      edits.push({ oldStart: oldAt, oldEnd: oldAt, newStart: newAt, newEnd: newAt });
    if (!added) oldAt += count;
    if (!removed) newAt += count;
    if (added || removed) Object.assign(edits[edits.length - 1], { oldEnd: oldAt, newEnd: newAt });
  }
  return edits;
}

/** @type {(start: number, end: number) => string} */
const range = (start, end) => (end - start === 1 ? `${end}` : `${end > start ? start + 1 : start},${end - start}`);

/** @type {(mark: string, lines: string[]) => string} */
export const markedLines = (mark, lines) =>
  lines.map((line) => mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");

/** @type {(before: string[], after: string[], edits: Edit[], context: number, hasHeadings?: boolean) => string} a heading is the function that a hunk is in */
export function hunks(before, after, edits, context, hasHeadings = false) {
  let text = "";
  for (let first = 0, last = 0; first < edits.length; first = ++last) {
    while (last + 1 < edits.length && edits[last + 1].oldStart - edits[last].oldEnd <= 2 * context) last++;
    const lead = Math.min(context, edits[first].oldStart);
    const trail = Math.min(context, before.length - edits[last].oldEnd);
    let at = edits[first].oldStart - lead;
    const heading = before
      .slice(0, hasHeadings ? at : 0)
      .findLast((line) => /^[A-Za-z_$]/.test(line))
      ?.slice(0, 80)
      .replace(/[ \t\r\n]+$/, "");
    text += `@@ -${range(at, edits[last].oldEnd + trail)} +${range(edits[first].newStart - lead, edits[last].newEnd + trail)} @@${heading ? ` ${heading}` : ""}\n`;
    for (const { oldStart, oldEnd, newStart, newEnd } of edits.slice(first, last + 1)) {
      text +=
        markedLines(" ", before.slice(at, oldStart)) +
        markedLines("-", before.slice(oldStart, oldEnd)) +
        markedLines("+", after.slice(newStart, newEnd));
      at = oldEnd;
    }
    text += markedLines(" ", before.slice(at, at + trail));
  }
  return text;
}

/**
 * Works out what a patch in the unified format does, and writes nothing. It throws unless all of it applies.
 * @param {Buffer} patch
 * @param {{ isReversed?: boolean, pathOf(name: string): string, read(path: string): Promise<Buffer | undefined> }} files
 * @returns {Promise<Map<string, { content?: Buffer }>>} by path; one with no content is removed
 */
export async function applyPatches(patch, { isReversed, pathOf, read }) {
  const text = patch.toString("latin1");
  const unsupported =
    /^(?:rename from|copy from|old mode|new file mode (?!100644)|GIT binary patch|Binary files).*/m.exec(text);
  if (unsupported) throw new Error(`only changes to text can be applied, and not "${unsupported[0]}"`);
  const parts = parsePatch(text).filter(({ hunks: found }) => found.length > 0);
  if (parts.length === 0) throw new Error("no patch in the unified format was found");
  /** @type {Map<string, { content?: Buffer }>} */
  const changes = new Map();
  for (const part of isReversed ? parts.map((each) => reversePatch(each)) : parts) {
    const [from, to] = [part.oldFileName, part.newFileName].map((name) =>
      !name || name === "/dev/null" ? undefined : pathOf(Buffer.from(name, "latin1").toString()),
    );
    const path = (from && (changes.has(from) || (await read(from))) ? from : (to ?? from)) ?? "";
    const old = changes.has(path) ? changes.get(path)?.content : await read(path);
    if (!from && old) throw new Error(`${path}: already exists`);
    if (!old && part.hunks[0].oldLines > 0) throw new Error(`${path}: No such file or directory`);
    const result = applyPatch(old?.toString("latin1") ?? "", part);
    if (result === false) throw new Error(`${path}: patch does not apply`);
    changes.set(path, to ? { content: Buffer.from(result, "latin1") } : {});
  }
  return changes;
}
