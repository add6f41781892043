// The JavaScript forms of SQL's numbers and times. None loses a digit.

const DAY_NS = 86_400_000_000_000n;
const DAYS_IN_400_YEARS = 146_097;
const INFINITE_DATE = 2 ** 31 - 1;
const INFINITE_TIMESTAMP = 2n ** 63n - 1n;

/** @param {bigint} value */
export const integer = (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

/**
 * A number where that prints as the same digits; else a BigInt if it is whole, and else text.
 * @param {bigint} unscaled
 * @param {number} scale
 */
export function decimal(unscaled, scale) {
  const unit = 10n ** BigInt(scale);
  if (unscaled % unit === 0n) return integer(unscaled / unit);
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  const text = `${unscaled < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  const kept = Math.abs(Number(text))
    .toExponential()
    .replace(/\.|e.*/g, "");
  return kept === digits.replace(/^0+|0+$/g, "") ? Number(text) : text;
}

/**
 * The shortest number that is the same FLOAT: 0.1, and not 0.10000000149011612.
 * @param {number} value
 */
export function float32(value) {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/** @param {number} days since 1970 */
export function isoDate(days) {
  if (Math.abs(days) === INFINITE_DATE) return days > 0 ? "infinity" : "-infinity";
  // SQL's dates reach further than Date's, and the calendar repeats.
  const cycles = Math.trunc(days / DAYS_IN_400_YEARS);
  const text = new Date((days - cycles * DAYS_IN_400_YEARS) * 86_400_000).toISOString();
  const year = Number(text.slice(0, 4)) + 400 * cycles;
  const sign = year < 0 ? "-" : year > 9999 ? "+" : "";
  return sign + String(Math.abs(year)).padStart(sign ? 6 : 4, "0") + text.slice(4, 10);
}

/** @param {bigint} nanoseconds since midnight */
export function isoTime(nanoseconds) {
  const seconds = Number(nanoseconds / 1_000_000_000n);
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  const fraction = String(nanoseconds % 1_000_000_000n).padStart(9, "0");
  const clock = parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
  return `${clock}.${fraction}`.replace(/\.0{9}$|(?<=\.\d{3})0{6}$|(?<=\.\d{6})000$/, "");
}

/** @param {number} seconds east of UTC */
export const isoOffset = (seconds) =>
  (seconds < 0 ? "-" : "+") + isoTime(BigInt(Math.abs(seconds)) * 1_000_000_000n).replace(/:00$/, "");

/**
 * As Date's `toISOString`, with more digits where the value has them.
 * @param {bigint} ticks since 1970
 * @param {bigint} tickNanoseconds
 */
export function isoTimestamp(ticks, tickNanoseconds) {
  if (ticks === INFINITE_TIMESTAMP || ticks === -INFINITE_TIMESTAMP) return ticks > 0n ? "infinity" : "-infinity";
  const nanoseconds = ticks * tickNanoseconds;
  const sinceMidnight = ((nanoseconds % DAY_NS) + DAY_NS) % DAY_NS;
  const time = isoTime(sinceMidnight);
  return `${isoDate(Number((nanoseconds - sinceMidnight) / DAY_NS))}T${time}${time.includes(".") ? "" : ".000"}Z`;
}

/**
 * Whether it is YYYY-MM-DD, and such a day exists.
 * @param {string} text
 */
const isDate = (text) =>
  /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])$/.test(text) &&
  (text.slice(8) <= "28" || new Date(text).getUTCDate() === Number(text.slice(8)));

const TIMESTAMP =
  /^(.{10})[T ]((?:[01]\d|2[0-3]):[0-5]\d)(?:(:[0-5]\d)(?:\.(\d{1,6}))?)?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?$/;

/**
 * @param {string} text
 * @returns {"date" | "timestamp" | "instant" | undefined} an instant is a timestamp with an offset
 */
export function timeKind(text) {
  if (text[4] !== "-" || !isDate(text.slice(0, 10))) return undefined;
  if (text.length === 10) return "date";
  const parts = TIMESTAMP.exec(text);
  return !parts ? undefined : parts[5] ? "instant" : "timestamp";
}

/**
 * @param {string} text a date or a timestamp
 * @param {"Z" | ""} usualZone for one without an offset: UTC, or the job's time zone
 * @returns {bigint} since 1970
 */
export function microseconds(text, usualZone) {
  const [, day = text, time = "00:00", seconds = ":00", fraction = "", zone = usualZone] = TIMESTAMP.exec(text) ?? [];
  return BigInt(Date.parse(`${day}T${time}${seconds}${zone}`)) * 1000n + BigInt(fraction.padEnd(6, "0"));
}
