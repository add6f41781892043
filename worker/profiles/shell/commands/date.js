// date, with relative dates such as "3 days ago". just-bash's own reads the absolute part, and formats the result.

import { UsageError } from "../options.js";
import { command, runOriginal, statOf } from "./define.js";

const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const UNITS = "year|month|fortnight|week|day|hour|min(?:ute)?|sec(?:ond)?";
const RELATIVE = new RegExp(
  String.raw`(?<![\w:])(?:([+-]? *\d+|next|last|this) *)?(${UNITS})s?\b( +ago)?|\b(yesterday|tomorrow|today|now)\b|(?:\b(next|last) +|^)(${WEEKDAYS.join("|")})$`,
  "gi",
);
/** @type {Record<string, number | undefined>} */
const COUNTS = { next: 1, last: -1, this: 0, yesterday: -1, tomorrow: 1, today: 0, now: 0 };
/** @type {Record<string, [part: number, factor: number]>} by a unit's first three letters; the parts are those of Date.UTC */
const STEPS = {
  yea: [0, 1],
  mon: [1, 1],
  for: [2, 14],
  wee: [2, 7],
  day: [2, 1],
  hou: [3, 1],
  min: [4, 1],
  sec: [5, 1],
};
/** @type {Record<string, string | undefined>} */
const ISO_FORMATS = { "": "%F", date: "%F", hours: "%FT%H%:z", minutes: "%FT%R%:z", seconds: "%FT%T%:z" };

/**
 * @param {string} text
 * @param {(date: string, format: string) => Promise<string>} format
 * @returns {Promise<string>} the same time, as just-bash reads it
 */
async function withoutRelativeParts(text, format) {
  const found = [...text.toLowerCase().matchAll(RELATIVE)];
  if (found.length === 0) return text;
  const rest = text.replace(RELATIVE, "").trim();
  const base = /^\d\d?:\d\d/.test(rest) ? `${await format("now", "%F")} ${rest}` : rest || "now";
  const [weekday, ...parts] = (await format(base, "%w %Y %m %d %H %M %S")).split(" ").map(Number);
  const changes = parts.map(() => 0);
  for (const [, count = "1", unit = "day", ago, word, direction, name] of found) {
    if (name) {
      const ahead = (WEEKDAYS.indexOf(name) - weekday + 7) % 7;
      changes[2] += direction === "last" ? ahead - 7 : ahead || (direction ? 7 : 0);
      if (!rest) parts.fill(0, 3);
    } else {
      const [part, factor] = STEPS[unit.slice(0, 3)];
      changes[part] += (COUNTS[word ?? count] ?? Number(count.replace(/ /g, ""))) * factor * (ago ? -1 : 1);
    }
  }
  // Days follow the calendar, and hours the clock, which differ where summer time starts.
  const day = new Date(
    Date.UTC(parts[0] + changes[0], parts[1] - 1 + changes[1], parts[2] + changes[2], ...parts.slice(3)),
  );
  const seconds = Number(await format(day.toISOString().slice(0, 19), "%s"));
  return `@${seconds + changes[3] * 3600 + changes[4] * 60 + changes[5]}`;
}

export const date = command(
  "date",
  "d,date= I,iso-8601? r,reference= R,rfc-email rfc-3339= u,universal,utc",
  async ({ flags, values, operands }, context) => {
    /** @type {(time: string, pattern: string) => Promise<string>} */
    async function format(time, pattern) {
      const { stdout, exitCode } = await runOriginal(context, [
        ...(flags.utc ? ["-u"] : []),
        "-d",
        time,
        `+${pattern}`,
      ]);
      if (exitCode !== 0) throw new Error(`invalid date '${values.date}'`);
      return stdout.slice(0, -1);
    }
    if (operands.some((operand) => !operand.startsWith("+"))) throw new UsageError("the clock cannot be set");
    const stats = values.reference === undefined ? undefined : await statOf(context, values.reference);
    if (flags.reference && !stats) throw new Error(`${values.reference}: No such file or directory`);
    const precision = values["iso-8601"] ?? values["rfc-3339"];
    if (precision !== undefined && !ISO_FORMATS[precision]) throw new UsageError(`'${precision}' is not supported`);
    const standard =
      precision === undefined ? undefined : ISO_FORMATS[precision]?.replace("T%", flags["rfc-3339"] ? " %" : "T%");
    const pattern =
      operands[0]?.slice(1) ?? standard ?? (flags["rfc-email"] ? "%a, %d %b %Y %T %z" : "%a %b %e %T %Z %Y");

    const moment = stats?.mtime.getTime() ?? Date.now();
    const written = values.date?.replace(/^(\d{4})(\d\d)(\d\d)\b/, "$1-$2-$3");
    const time = written === undefined ? `@${Math.floor(moment / 1000)}` : await withoutRelativeParts(written, format);
    const nanoseconds = `${written === undefined ? moment % 1000 : 0}`.padStart(3, "0").padEnd(9, "0");
    // just-bash knows no modifiers, so each conversion is done by itself.
    const conversions = [...pattern.matchAll(/%([-_^:]?)(\d?)(.)/g)];
    const texts = (await format(time, conversions.map(([, , , letter]) => `%${letter}\0`).join("") || "\0")).split(
      "\0",
    );
    const filled = pattern.replace(/%([-_^:]?)(\d?)(.)/g, (_, modifier, digits, letter) => {
      const text = texts.shift() ?? "";
      if (letter === "N") return nanoseconds.slice(0, Number(digits || 9));
      if (modifier === ":") return text.replace(/\d\d$/, ":$&");
      if (modifier === "^") return text.toUpperCase();
      return modifier
        ? text.replace(/^[0 ]+(?=.)/, (padding) => (modifier === "_" ? " ".repeat(padding.length) : ""))
        : text;
    });
    return `${filled}\n`;
  },
);
