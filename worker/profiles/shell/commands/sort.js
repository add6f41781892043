// sort, in the order of the locale C.UTF-8. just-bash's has a language's order, which `comm` and `join` do not expect.

import { resolve } from "node:path";
import { UsageError } from "../options.js";
import { command, joinLines, readLines } from "./define.js";

/** By the letter that a key has for each. */
const MODIFIERS = {
  b: "ignore-leading-blanks",
  d: "dictionary-order",
  f: "ignore-case",
  g: "general-numeric-sort",
  h: "human-numeric-sort",
  M: "month-sort",
  n: "numeric-sort",
  r: "reverse",
  V: "version-sort",
};
const MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" ");

/** @type {<T>(a: T, b: T) => number} */
const compare = (a, b) => (a < b ? -1 : Number(a > b));

/** @param {string} text */
const numberIn = (text) => Number(/^\s*-?(?:\d+\.?\d*|\.\d+)/.exec(text)?.[0] ?? 0);

/** @type {(text: string, letters: string) => string | number} what is compared in its place */
function rankOf(text, letters) {
  if (letters.includes("n")) return numberIn(text);
  if (letters.includes("g")) return Number.isNaN(parseFloat(text)) ? -Infinity : parseFloat(text);
  if (letters.includes("M")) return MONTHS.indexOf(text.trim().slice(0, 3).toUpperCase());
  if (letters.includes("h")) {
    const unit = /^\s*-?[\d.]+([kKMGTPE])/.exec(text)?.[1].toUpperCase() ?? " ";
    return numberIn(text) * 1024 ** " KMGTPE".indexOf(unit);
  }
  let rank = letters.includes("d") ? text.replace(/[^\p{L}\d\s]/gu, "") : text;
  if (letters.includes("f")) rank = rank.toUpperCase();
  return letters.includes("V") ? rank.replace(/\d+/g, (digits) => digits.padStart(30, "0")) : rank;
}

/**
 * @param {string} written as after -k
 * @param {string} inherited the letters of the command's own options
 * @param {string | undefined} separator
 */
function keyFor(written, inherited, separator) {
  const [, field, offset = "1", own, lastField, lastOffset, more = ""] =
    /^([1-9]\d*)(?:\.([1-9]\d*))?([bdfghMnrV]*)(?:,(\d+)(?:\.(\d+))?([bdfghMnrV]*))?$/.exec(written) ?? [];
  if (!field) throw new UsageError(`invalid key: '${written}'`);
  const letters = own + more || inherited;
  /** @param {string} line */
  function select(line) {
    if (written === "1") return line;
    // Without a separator, a field starts with the blanks before it.
    const fields = separator ? line.split(separator) : (line.match(/[ \t]*[^ \t]+|[ \t]+$/g) ?? []);
    const chosen = fields.slice(Number(field) - 1, lastField ? Number(lastField) : undefined);
    if (letters.includes("b") && chosen.length > 0) chosen[0] = chosen[0].trimStart();
    if (Number(lastOffset) && chosen.length > Number(lastField) - Number(field))
      chosen[chosen.length - 1] = chosen[chosen.length - 1].slice(0, Number(lastOffset));
    return chosen.join(separator ?? "").slice(Number(offset) - 1);
  }
  const rank = (/** @type {string} */ line) =>
    rankOf(letters.includes("b") ? select(line).trimStart() : select(line), letters);
  return { rank, direction: letters.includes("r") ? -1 : 1 };
}

export const sort = command(
  "sort",
  `${Object.entries(MODIFIERS).join(" ")} c,check k,key= o,output= s,stable t,field-separator= u,unique z,zero-terminated`,
  async ({ flags, values, lists, operands }, context) => {
    const letters = Object.entries(MODIFIERS).flatMap(([letter, name]) => (flags[name] ? letter : []));
    const keys = (lists.key ?? ["1"]).map((key) => keyFor(key, letters.join(""), values["field-separator"]));
    const end = flags["zero-terminated"] ? "\0" : "\n";
    const rows = (await readLines(context, operands, end)).map((line) => ({
      line,
      ranks: keys.map(({ rank }) => rank(line)),
    }));
    /** @type {(a: (typeof rows)[0], b: (typeof rows)[0]) => number} */
    const order = (a, b) => {
      for (let at = 0; at < keys.length; at++) {
        const result = compare(a.ranks[at], b.ranks[at]);
        if (result !== 0) return result * keys[at].direction;
      }
      return flags.stable || flags.unique ? 0 : compare(a.line, b.line) * (flags.reverse ? -1 : 1);
    };
    if (flags.check) {
      const at = rows.findIndex((row, index) => index > 0 && order(rows[index - 1], row) > (flags.unique ? -1 : 0));
      return at < 0
        ? ""
        : { stderr: `sort: ${operands[0] ?? "-"}:${at + 1}: disorder: ${rows[at].line}\n`, exitCode: 1 };
    }
    const kept = rows.sort(order).filter((row, at) => !flags.unique || at === 0 || order(rows[at - 1], row) !== 0);
    const text = joinLines(
      kept.map(({ line }) => line),
      end,
    );
    if (values.output === undefined) return text;
    await context.fs.writeFile(resolve(context.cwd, values.output), text);
    return "";
  },
  { troubleStatus: 2 },
);
