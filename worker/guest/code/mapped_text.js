/**
 * Text that was made from the code as sent.
 * @typedef {object} MappedText
 * @property {string} text
 * @property {(offset: number) => number | undefined} origin where an offset in `text` lies in the code as sent
 */

/**
 * Puts `text` in place of a range. Errors in it are blamed on the offset `blame`, or else on nothing.
 * @typedef {{ start: number, end: number, text: string, blame?: number }} Edit
 */

/** The name through which generated code reaches what the runtime gives it. */
export const HELPER = "__sandboxd";

/** Code that does not parse. */
export class ParseError extends Error {
  /**
   * @param {string} message
   * @param {number | undefined} offset in the code as sent
   * @param {string} [hint]
   */
  constructor(message, offset, hint) {
    super(message);
    this.offset = offset;
    this.hint = hint;
  }
}

/**
 * @param {string} text
 * @returns {MappedText}
 */
export const asSent = (text) => ({ text, origin: (offset) => offset });

/**
 * @param {MappedText} source
 * @param {number} start
 * @param {number} end
 * @returns {MappedText}
 */
export const slice = (source, start, end) => ({
  text: source.text.slice(start, end),
  origin: (offset) => source.origin(start + offset),
});

/**
 * @param {number} at
 * @param {string} text
 * @param {number} [blame]
 * @returns {Edit}
 */
export const insert = (at, text, blame) => ({ start: at, end: at, text, blame });

/**
 * @param {MappedText} source
 * @param {Edit[]} edits that do not overlap. Insertions at one place keep their order.
 * @returns {MappedText}
 */
export function applyEdits(source, edits) {
  const ordered = edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  let text = "";
  let copied = 0;
  for (const edit of ordered) {
    text += source.text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return {
    text: text + source.text.slice(copied),
    origin(offset) {
      let growth = 0;
      for (const { start, end, text: added, blame } of ordered) {
        if (offset < start + growth) break;
        if (offset < start + growth + added.length) return blame === undefined ? blame : source.origin(blame);
        growth += added.length - (end - start);
      }
      return source.origin(offset - growth);
    },
  };
}
