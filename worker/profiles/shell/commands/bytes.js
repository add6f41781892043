// Commands that work on bytes.

import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { UsageError } from "../options.js";
import { textOf } from "../text.js";
import { command, contentOf, joinLines, readAll, sizeIn } from "./define.js";

/** @type {(content: Buffer, size: number) => Buffer[]} */
const piecesOf = (content, size) =>
  Array.from({ length: Math.ceil(content.length / size) }, (_, at) => content.subarray(at * size, (at + 1) * size));

const cmp = command(
  "cmp",
  "s,silent",
  async ({ flags, operands }, context) => {
    const [first, second] = [await contentOf(context, operands[0]), await contentOf(context, operands[1])];
    if (first.equals(second)) return "";
    if (flags.silent) return { exitCode: 1 };
    const at = first.findIndex((byte, index) => byte !== second[index]);
    if (at < 0 || at === second.length) return { stderr: `cmp: EOF on ${operands[at < 0 ? 0 : 1]}\n`, exitCode: 1 };
    const line = first.subarray(0, at).toString("latin1").split("\n").length;
    return { stdout: `${operands.join(" ")} differ: byte ${at + 1}, line ${line}\n`, exitCode: 1 };
  },
  { troubleStatus: 2 },
);

const dd = command("dd", "", async ({ operands }, context) => {
  const given = Object.fromEntries(operands.map((operand) => operand.split(/=(.*)/s)));
  const unknown = Object.keys(given).find((name) => !/^(?:if|of|bs|count|skip|status)$/.test(name));
  if (unknown) throw new UsageError(`${unknown} is not supported. There are if, of, bs, count, skip and status`);
  const block = sizeIn(given.bs ?? "512");
  const [start, size] = [given.skip ?? "0", given.count].map((count) => (count ? sizeIn(count) * block : Infinity));
  const pieces = [(await contentOf(context, given.if)).subarray(start)];
  // An endless device gives a limited amount at a time.
  const isEndless = /^\/dev\/(?:zero|u?random)$/.test(given.if) && given.count;
  for (let read = pieces[0].length; isEndless && read < size; read += pieces[pieces.length - 1].length)
    pieces.push(await contentOf(context, given.if));
  const content = Buffer.concat(pieces).subarray(0, size);
  if (!given.of) return textOf(content);
  await context.fs.writeFile(resolve(context.cwd, given.of), content);
  return "";
});

const xxd = command("xxd", "p r l= s= c=", async ({ flags, values, operands }, context) => {
  const whole = await contentOf(context, operands[0]);
  if (flags.r && !flags.p) throw new UsageError("-r is supported only with -p");
  if (flags.r) return textOf(Buffer.from(whole.toString().replace(/\s/g, ""), "hex"));
  const start = sizeIn(values.s ?? "0");
  const content = whole.subarray(start, values.l ? start + sizeIn(values.l) : undefined);
  const width = sizeIn(values.c ?? (flags.p ? "30" : "16")) || content.length;
  const lines = piecesOf(content, width).map((piece, at) => {
    const hex = piece.toString("hex");
    const groups = hex.replace(/.{1,4}/g, "$& ").padEnd(Math.ceil(width * 2.5));
    return flags.p
      ? hex
      : `${(start + at * width).toString(16).padStart(8, "0")}: ${groups} ${piece.toString("latin1").replace(/[^ -~]/g, ".")}`;
  });
  return joinLines(lines);
});

/** @param {number} byte as od -c prints it */
function characterOf(byte) {
  const escape = "0      abtnvfr"[byte]?.trim();
  return escape
    ? `\\${escape}`
    : byte >= 32 && byte < 127
      ? String.fromCharCode(byte)
      : byte.toString(8).padStart(3, "0");
}

/** @type {Record<string, [radix: number, filler: string, widths: Record<string, number | undefined>] | undefined>} widths are by size */
const OD_TYPES = {
  o: [8, "0", { 1: 3, 2: 6, 4: 11 }],
  u: [10, " ", { 1: 3, 2: 5, 4: 10 }],
  x: [16, "0", { 1: 2, 2: 4, 4: 8 }],
};

const od = command(
  "od",
  "A,address-radix= b c x t,format= N,read-bytes= v,output-duplicates",
  async ({ flags, values, operands }, context) => {
    const type = values.format ?? (flags.c ? "c" : flags.b ? "o1" : flags.x ? "x2" : "o2");
    const size = type === "c" ? 1 : Number(type.slice(1) || 4);
    const [radix, filler, widths] = OD_TYPES[type[0]] ?? [];
    const width = type === "c" ? 3 : widths?.[size];
    if (!width) throw new UsageError("the types are c, and o, u or x with 1, 2 or 4");
    const all = Buffer.concat((await readAll(context, operands)).map(({ content }) => content));
    const content = all.subarray(0, values["read-bytes"] ? sizeIn(values["read-bytes"]) : undefined);
    const base = values["address-radix"] ?? "o";
    const addressOf = (/** @type {number} */ at) =>
      base === "n" ? "" : at.toString(base === "x" ? 16 : base === "d" ? 10 : 8).padStart(base === "x" ? 6 : 7, "0");
    const cellOf = (/** @type {Buffer} */ bytes) =>
      ` ${(type === "c" ? characterOf(bytes[0]) : bytes.readUIntLE(0, bytes.length).toString(radix)).padStart(width, filler)}`;
    const lines = piecesOf(content, 16)
      .map((row, at, rows) =>
        !flags["output-duplicates"] && at > 0 && row.equals(rows[at - 1])
          ? "*"
          : addressOf(at * 16) + piecesOf(row, size).map(cellOf).join(""),
      )
      .filter((line, at, others) => line !== "*" || others[at - 1] !== "*");
    return joinLines(base === "n" ? lines : [...lines, addressOf(content.length)]);
  },
);

const sha512sum = command("sha512sum", "", async ({ operands }, context) =>
  joinLines(
    (await readAll(context, operands)).map(
      ({ path, content }) => `${createHash("sha512").update(content).digest("hex")}  ${path}`,
    ),
  ),
);

const iconv = command("iconv", "f,from-code= t,to-code=", async ({ values, operands }, context) => {
  if (!/^utf-?8$/i.test(values["to-code"] ?? "utf-8")) throw new UsageError("only UTF-8 can be written");
  const from = values["from-code"] ?? "utf-8";
  const files = await readAll(context, operands);
  const decode = (/** @type {Buffer} */ content) =>
    new TextDecoder(/^utf-?16$/i.test(from) ? (content[0] === 0xfe ? "utf-16be" : "utf-16le") : from, {
      fatal: true,
    }).decode(content);
  return files.map(({ content }) => decode(content)).join("");
});

export const byteCommands = [cmp, dd, iconv, od, sha512sum, xxd];
