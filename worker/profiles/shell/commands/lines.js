// Commands that count, cut and change text.

import { UsageError } from "../options.js";
import { asEscapedBytes, textOf } from "../text.js";
import { command, contentOf, joinLines, readAll, readLines, sizeIn } from "./define.js";

/** @type {(list: string) => (number: number) => boolean} for such as 1,3-5,7- */
function rangesIn(list) {
  const ranges = list.split(",").map((range) => {
    const [, from, dash, to] = /^([1-9]\d*)?(-?)([1-9]\d*)?$/.exec(range) ?? [];
    if (!from && !to) throw new UsageError(`invalid list: '${list}'`);
    return [Number(from ?? 1), Number(to ?? (dash ? Infinity : from))];
  });
  return (number) => ranges.some(([from, to]) => number >= from && number <= to);
}

const cut = command(
  "cut",
  "b,bytes= c,characters= d,delimiter= f,fields= s,only-delimited complement output-delimiter=",
  async ({ flags, values, operands }, context) => {
    const list = values.fields ?? values.characters ?? values.bytes;
    if (list === undefined) throw new UsageError("give a list of bytes, characters or fields");
    const { delimiter = "\t" } = values;
    if ([...delimiter].length !== 1) throw new UsageError("the delimiter must be a single character");
    const isListed = rangesIn(list);
    const isKept = (/** @type {unknown} */ _, /** @type {number} */ at) =>
      isListed(at + 1) !== Boolean(flags.complement);
    const lines = (await readLines(context, operands)).flatMap((line) => {
      if (flags.bytes) return textOf(Buffer.from(Buffer.from(line).filter(isKept)));
      if (flags.characters) return [...line].filter(isKept).join("");
      if (!line.includes(delimiter)) return flags["only-delimited"] ? [] : line;
      return line
        .split(delimiter)
        .filter(isKept)
        .join(values["output-delimiter"] ?? delimiter);
    });
    return joinLines(lines);
  },
);

/** @type {(content: Buffer, count: number) => number} where that many lines end */
function endOfLines(content, count) {
  let at = 0;
  for (let line = 0; line < count && at < content.length; line++) at = content.indexOf(10, at) + 1 || content.length;
  return at;
}

/** @param {Buffer} content */
function countBreaks(content) {
  let count = 0;
  for (let at = 0; (at = content.indexOf(10, at) + 1) > 0;) count++;
  return count;
}

const head = command(
  "head",
  "c,bytes= n,lines= q,silent,quiet v,verbose",
  async ({ flags, values, operands }, context) => {
    const written = values.bytes ?? values.lines ?? "10";
    const [isFromEnd, count] = [written.startsWith("-"), sizeIn(written.replace(/^[-+]/, ""))];
    const hasTitles = flags.verbose || (operands.length > 1 && !flags.quiet);
    const parts = (await readAll(context, operands)).map(({ path, content }) => {
      const size = flags.bytes || !isFromEnd ? content.length : countBreaks(content.subarray(0, -1)) + 1;
      const kept = isFromEnd ? Math.max(size - count, 0) : count;
      const text = textOf(content.subarray(0, flags.bytes ? kept : endOfLines(content, kept)));
      return hasTitles ? `==> ${path === "-" ? "standard input" : path} <==\n${text}` : text;
    });
    return parts.join(hasTitles ? "\n" : "");
  },
  {
    rewrite: (words) =>
      words.map((word, at) => (/^-\d+$/.test(word) && !/^-[cn]$/.test(words[at - 1]) ? `-n${word.slice(1)}` : word)),
  },
);

/** @type {Record<string, (content: Buffer) => number>} in the order of wc's columns */
const COUNTS = {
  lines: countBreaks,
  words: (content) => content.toString("latin1").match(/[^ \t-\r]+/g)?.length ?? 0,
  chars: (content) => content.reduce((count, byte) => count + Number((byte & 0xc0) !== 0x80), 0),
  bytes: (content) => content.length,
  "max-line-length": (content) => `${content}`.split("\n").reduce((most, line) => Math.max(most, [...line].length), 0),
};

const wc = command("wc", "l,lines w,words m,chars c,bytes L,max-line-length", async ({ flags, operands }, context) => {
  const chosen = Object.keys(COUNTS).filter((name) => flags[name]);
  const names = chosen.length > 0 ? chosen : ["lines", "words", "bytes"];
  const files = await readAll(context, operands);
  const rows = files.map(({ path, content }) => ({ path, counts: names.map((name) => COUNTS[name](content)) }));
  if (operands.length > 1) {
    const totalOf = (/** @type {string} */ name, /** @type {number} */ at) =>
      rows.reduce((sum, { counts }) => (name.startsWith("max") ? Math.max(sum, counts[at]) : sum + counts[at]), 0);
    rows.push({ path: "total", counts: names.map(totalOf) });
  }
  const bytes = files.reduce((sum, { content }) => sum + content.length, 0);
  // GNU's takes the width from the files' sizes, and has 7 for a pipe.
  const width = names.length === 1 && operands.length < 2 ? 1 : operands.length === 0 ? 7 : `${bytes}`.length;
  const lineOf = (/** @type {(typeof rows)[0]} */ { path, counts }) =>
    [...counts.map((count) => `${count}`.padStart(width)), ...(operands.length > 0 ? [path] : [])].join(" ");
  return joinLines(rows.map(lineOf));
});

/** @type {Record<string, RegExp | undefined>} */
const CLASSES = {
  alnum: /[A-Za-z\d]/,
  alpha: /[A-Za-z]/,
  blank: /[ \t]/,
  cntrl: /[^ -~]/,
  digit: /\d/,
  graph: /[!-~]/,
  lower: /[a-z]/,
  print: /[ -~]/,
  punct: /[!-/:-@[-`{-~]/,
  space: /[ \t-\r]/,
  upper: /[A-Z]/,
  xdigit: /[\dA-Fa-f]/,
};
const ASCII = Array.from({ length: 128 }, (_, code) => code);
/** @type {Record<string, string | undefined>} */
const ESCAPES = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** @param {string} written one character, or its escape */
function codeOf(written) {
  const [, escaped = written] = /^\\(.+)/su.exec(written) ?? [];
  if (escaped !== written && /^[0-7]/.test(escaped)) {
    const byte = parseInt(escaped, 8);
    // As text.js has a byte that is not UTF-8.
    return byte < 0x80 ? byte : 0xdc00 + byte;
  }
  return ((escaped !== written && ESCAPES[escaped]) || escaped).codePointAt(0) ?? 0;
}

/** @param {string} written a set of tr */
function codesIn(written) {
  const one = String.raw`\\[0-7]{1,3}|\\.|.`;
  const parts = written.matchAll(new RegExp(String.raw`\[:(\w+):\]|\[(${one})\*\]|(${one})(?:-(${one}))?`, "gsu"));
  return [...parts].flatMap(([, name, repeated, first = repeated, last = first]) => {
    if (name) {
      const pattern = CLASSES[name];
      if (!pattern) throw new UsageError(`invalid character class '${name}'`);
      return ASCII.filter((code) => pattern.test(String.fromCharCode(code)));
    }
    const [from, to] = [codeOf(first), codeOf(last)];
    if (to < from) throw new UsageError(`the range ${first}-${last} is in reverse order`);
    return Array.from({ length: to - from + 1 }, (_, at) => from + at);
  });
}

/** @type {(codes: number[], isComplement?: boolean) => string} */
const classOf = (codes, isComplement) =>
  `[${isComplement ? "^" : ""}${codes.map((code) => `\\u{${code.toString(16)}}`).join("")}]`;

// Unlike GNU's, it works on characters.
const tr = command("tr", "c,C,complement d,delete s,squeeze-repeats", async ({ flags, operands }, context) => {
  const squeezes = flags["squeeze-repeats"];
  const [fewest, most] = flags.delete ? (squeezes ? [2, 2] : [1, 1]) : [squeezes ? 1 : 2, 2];
  if (operands.length < fewest || operands.length > most)
    throw new UsageError(`give ${most === 1 ? "one set" : "two sets"}`);
  const [from, to] = operands.map(codesIn);
  const chosen = classOf(from, flags.complement);
  const content = await contentOf(context);
  // A set that names bytes, such as \200-\377, is meant for them.
  let text = from.some((code) => code >= 0xdc80 && code <= 0xdcff) ? asEscapedBytes(content) : textOf(content);
  if (flags.delete) {
    text = text.replace(new RegExp(`${chosen}+`, "gu"), "");
  } else if (to) {
    if (to.length === 0) throw new UsageError("the second set is empty");
    const last = String.fromCodePoint(to[to.length - 1]);
    const table = new Map(
      from.map((code, at) => [String.fromCodePoint(code), at < to.length ? String.fromCodePoint(to[at]) : last]),
    );
    text = text.replace(new RegExp(chosen, "gu"), (character) => table.get(character) ?? last);
  }
  return squeezes ? text.replace(new RegExp(`(${to ? classOf(to) : chosen})\\1+`, "gu"), "$1") : text;
});

const seq = command(
  "seq",
  "f,format= s,separator= w,equal-width",
  async ({ flags, values, operands }) => {
    const numbers = operands.map(Number);
    if (numbers.length === 0 || numbers.length > 3 || operands.includes("") || !numbers.every(Number.isFinite))
      throw new UsageError("give LAST, FIRST LAST, or FIRST INCREMENT LAST");
    const [first, step] = [numbers.length > 1 ? numbers[0] : 1, numbers.length > 2 ? numbers[1] : 1];
    if (step === 0) throw new UsageError("the increment is zero");
    const last = numbers[numbers.length - 1];
    const decimals = Math.max(0, ...operands.slice(0, -1).map((text) => text.split(".")[1]?.length ?? 0));
    const plain = (/** @type {number} */ number) => (decimals > 0 ? number.toFixed(decimals) : `${number}`);
    const equalWidth = Math.max(
      ...[first, last].map((number) => number.toFixed(decimals).length),
      ...operands.map(({ length }) => length),
    );
    const [, before, zero, width, precision, kind, after] =
      /^([^%]*)%(0?)(\d*)(?:\.(\d+))?([fg])([^%]*)$/.exec(
        values.format ?? (flags["equal-width"] ? `%0${equalWidth}.${decimals}f` : "%g"),
      ) ?? [];
    if (!kind) throw new UsageError("the format must have one %g or %f");
    /** @param {number} number */
    const formatted = (number) => {
      const text = kind === "f" ? number.toFixed(Number(precision ?? 6)) : `${Number(plain(number))}`;
      return (
        before +
        (zero
          ? text.replace(/\d/, (digit) => digit.padStart(Number(width) - text.length + 1, "0"))
          : text.padStart(Number(width))) +
        after
      );
    };
    const format = flags.format || flags["equal-width"] ? formatted : plain;
    const count = Math.floor((last - first) / step + 1e-9) + 1;
    const { separator = "\n" } = values;
    // Joined in blocks, since a million small strings would take far more memory than their text.
    const blockFrom = (/** @type {number} */ start) =>
      Array.from({ length: Math.min(count - start, 1000) }, (_, at) => format(first + (start + at) * step)).join(
        separator,
      );
    const blocks = Array.from({ length: Math.ceil(count / 1000) }, (_, at) => blockFrom(at * 1000));
    return count > 0 ? `${blocks.join(separator)}\n` : "";
  },
  // A negative number is no option.
  { rewrite: (words) => words.map((word) => (/^-[\d.]/.test(word) ? ` ${word}` : word)) },
);

const shuf = command("shuf", "n,head-count= e,echo i,input-range=", async ({ flags, values, operands }, context) => {
  const [low, high] = values["input-range"]?.split("-").map(Number) ?? [];
  const lines =
    low !== undefined
      ? Array.from({ length: high - low + 1 }, (_, n) => `${low + n}`)
      : flags.echo
        ? operands
        : await readLines(context, operands);
  const shuffled = lines.map((line) => ({ line, place: Math.random() })).sort((a, b) => a.place - b.place);
  return joinLines(shuffled.slice(0, Number(values["head-count"] ?? Infinity)).map(({ line }) => line));
});

export const lineCommands = [cut, head, seq, shuf, tr, wc];
