// Rows come back as they went in, so a string in one is never read as a number or a date. But max() and ORDER BY
// would then be wrong in silence.

const NUMBER = /^-?(?:0|[1-9][\d,]*)(?:\.\d+)?(?:e[+-]\d+)?$/;
const DATE = /^(?:\d\d?([/. -])(?:\d\d?|[a-z]{3,9})\1\d{4}|\d{4}\/\d\d?\/\d\d?|[a-z]{3,9} \d\d?, \d{4})\b/i;
const SAMPLE_SIZE = 200;

/**
 * @param {string} column
 * @param {(string | null)[]} values
 * @param {string} sql that is about to read it, and may convert it itself
 * @returns {string[]}
 */
export function noteOnText(column, values, sql) {
  const step = Math.ceil(values.length / SAMPLE_SIZE);
  const sample = /** @type {string[]} */ (values.filter((value, at) => value && at % step === 0));
  /** @param {RegExp} pattern */
  const mostly = (pattern) => 2 * sample.filter((value) => pattern.test(value)).length > sample.length;
  /** @type {(example: string | undefined, remedy: string) => string[]} */
  const note = (example, remedy) => [
    `${JSON.stringify(example?.slice(0, 40))} in column ${JSON.stringify(column)} is text, so the column sorts as text; ${remedy}`,
  ];
  if (!sample.some((value) => /\d/.test(value))) return [];
  if (mostly(DATE) && !/strptime/i.test(sql)) return note(sample[0], "read it with strptime()");
  // Codes of one length sort right.
  const areCodes = sample.every((value) => value.length === sample[0].length && /^\d+$/.test(value));
  if (areCodes || !mostly(NUMBER) || /::|cast\s*\(/i.test(sql)) return [];
  return note(values.find((value) => value && !NUMBER.test(value)) ?? sample[0], "read it with try_cast()");
}
