// Rows from JSON, or from JSON Lines.

/** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
const keepDigits = (_key, value, context) =>
  typeof value === "number" && !Number.isSafeInteger(value) && context && /^-?\d+$/.test(context.source)
    ? BigInt(context.source)
    : value;

/**
 * A reviver makes parsing several times as slow, so only text with a long integer gets one.
 * @param {string} text
 */
const parse = (text) => JSON.parse(text, /\d{16}/.test(text) ? keepDigits : undefined);

/** @param {string} text */
function readLines(text) {
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    try {
      // That also takes the byte-order marks of files that were joined.
      const value = line.trim();
      return value ? [parse(value)] : [];
    } catch (/** @type {any} */ error) {
      if (!(error instanceof SyntaxError)) throw error;
      throw new TypeError(`line ${index + 1} is not JSON: ${error.message}`, { cause: error });
    }
  });
}

/**
 * @param {string} text
 * @param {"json" | "jsonl"} format JSON that turns out to have a value on each line is JSON Lines too
 * @returns {unknown[]}
 */
export function readJson(text, format) {
  if (format === "jsonl") return readLines(text);
  try {
    const value = parse(text);
    return Array.isArray(value) ? value : [value];
  } catch (/** @type {any} */ error) {
    if (!(error instanceof SyntaxError)) throw error;
    if (/after JSON/.test(error.message) && /^\s*\S.*[\]}][ \t]*[\r\n]/.test(text)) return readLines(text);
    throw new TypeError(`it is not JSON: ${error.message}. If it is CSV, give { format: "csv" }.`, { cause: error });
  }
}
