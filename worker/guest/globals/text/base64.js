import { domError, missingArgument } from "../errors.js";

/** @param {string} message */
const refusal = (message) => domError(message, "InvalidCharacterError");

/** @param {string} input */
export function atob(input) {
  if (arguments.length === 0) throw missingArgument("input");
  const text = `${input}`;
  try {
    return host.decodeLatin1(Uint8Array.fromBase64(text));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const hasOnlyDigits = !/[^A-Za-z\d+/\t\n\f\r ]/.test(text);
    throw refusal(hasOnlyDigits ? "The string to be decoded is not correctly encoded." : "Invalid character");
  }
}

/** @param {string} input */
export function btoa(input) {
  if (arguments.length === 0) throw missingArgument("input");
  const text = `${input}`;
  if (/[\u0100-\uffff]/.test(text)) throw refusal("Invalid character");
  const bytes = new Uint8Array(text.length);
  host.writeLatin1(text, bytes);
  return bytes.toBase64();
}
