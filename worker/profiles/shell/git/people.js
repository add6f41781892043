// Who made a commit, and when.

import { Failure, plural } from "./repository.js";

/** @typedef {import("isomorphic-git").CommitObject["author"]} Person `timezoneOffset` is in minutes west of UTC */

/** @type {[string, number][]} */
const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["week", 7 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

/** @param {string} [text] now, without it */
export function parseDate(text = "now") {
  const [, count, unit] = /^(\d+)[ .](\w+?)s?(?:[ .]ago)?$/.exec(text === "yesterday" ? "1 day" : text) ?? [];
  const ago = text === "now" ? 0 : Number(count) * (UNITS.find(([name]) => name === unit)?.[1] ?? NaN);
  const seconds = /^@?(\d{9,})(?: [+-]\d{4})?$/.exec(text)?.[1];
  const date = new Date(
    ago >= 0 ? Date.now() - ago * 1000 : seconds ? Number(seconds) * 1000 : text.replace(/(T[\d:]+) /, "$1"),
  );
  if (Number.isNaN(date.getTime())) throw new Failure(`fatal: invalid date format: ${text}`);
  const [, sign, hours, minutes] = /[\d ]([+-])(\d\d):?(\d\d)$/.exec(text.replace(/Z$/, "+0000")) ?? [];
  const timezoneOffset = sign
    ? (sign === "+" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) || 0
    : date.getTimezoneOffset();
  return { timestamp: Math.floor(date.getTime() / 1000), timezoneOffset };
}

/** @type {(repository: import("./repository.js").Repository, role: "AUTHOR" | "COMMITTER") => Promise<Person>} */
export async function identify(repository, role) {
  const { env } = repository;
  const clean = (/** @type {string} */ text) => text.replace(/[<>\n]/g, "").trim();
  return {
    name: clean(env[`GIT_${role}_NAME`] ?? (await repository.setting("user.name")) ?? "") || "sandbox",
    email: clean(env[`GIT_${role}_EMAIL`] ?? (await repository.setting("user.email")) ?? "sandbox@localhost"),
    ...parseDate(env[`GIT_${role}_DATE`]),
  };
}

/** @type {(person: Person, style?: string) => string} */
export function formatDate({ timestamp, timezoneOffset }, style = "default") {
  const local = new Date((timestamp - timezoneOffset * 60) * 1000);
  const [weekday, day, month, year, time] = local.toUTCString().replace(",", "").split(" ");
  const date = local.toISOString().slice(0, 10);
  const zone =
    (timezoneOffset > 0 ? "-" : "+") + new Date(Math.abs(timezoneOffset) * 60_000).toISOString().slice(11, 16);
  const plainZone = zone.replace(":", "");
  if (style === "relative") {
    const age = Math.max(Date.now() / 1000 - timestamp, 0);
    const [unit, size] = UNITS.find(([, length]) => age >= 2 * length) ?? ["second", 1];
    return `${plural(Math.round(age / size), unit)} ago`;
  }
  const styles = new Map([
    ["default", `${weekday} ${month} ${Number(day)} ${time} ${year} ${plainZone}`],
    ["iso", `${date} ${time} ${plainZone}`],
    ["iso-strict", `${date}T${time}${zone}`],
    ["rfc", `${weekday}, ${Number(day)} ${month} ${year} ${time} ${plainZone}`],
    ["short", date],
    ["unix", `${timestamp}`],
    ["raw", `${timestamp} ${plainZone}`],
  ]);
  const text = styles.get(style.replace(/8601|2822/, ""));
  if (text === undefined)
    throw new Failure(
      `fatal: the date format ${style} is not supported. There are ${[...styles.keys()].join(", ")} and relative`,
    );
  return text;
}
