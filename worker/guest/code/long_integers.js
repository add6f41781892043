/** @param {string} digits */
function losesDigits(digits) {
  const number = Number(digits);
  return String(number) !== digits && (!Number.isFinite(number) || BigInt(number) !== BigInt(digits));
}

/**
 * @param {string} json
 * @param {number} offset just after a string's opening quote
 * @returns {number} just after its closing quote
 */
function endOfString(json, offset) {
  for (;;) {
    offset = json.indexOf('"', offset) + 1;
    let backslashes = 0;
    while (json[offset - 2 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return offset;
  }
}

/**
 * A warning about the first integer in `json` that a double cannot hold.
 * @param {string} json which is valid
 * @param {string} source such as "The data"
 */
export function longIntegerWarning(json, source) {
  const next = /"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g;
  for (let found; (found = next.exec(json));) {
    const [token] = found;
    if (token === '"') {
      next.lastIndex = endOfString(json, next.lastIndex);
    } else if (losesDigits(token)) {
      const shown = token.length > 60 ? `${token.slice(0, 60)}...` : token;
      return `${source} holds the integer ${shown}, which became ${Number(token)}. Send such integers as strings, or as {"$bigint": "<digits>"}.`;
    }
  }
  return undefined;
}
