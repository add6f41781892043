// What `fetch` and its body reject with.

const { assign, defineProperty } = Object;

/** The sandbox's own refusals. Each has a message that says what to change, so the script sees it unwrapped. */
const REFUSALS = ["NETWORK_DENIED", "RESPONSE_TOO_LARGE", "TOO_MANY_REQUESTS"];

/**
 * @param {TypeError} error made where the script called, so that its stack leads there
 * @param {any} cause
 */
export function withCause(error, cause) {
  if (cause instanceof RangeError && host.wasRefusedMemory()) return cause;
  if (REFUSALS.includes(cause?.code)) assign(error, { message: cause.message, code: cause.code });
  return defineProperty(error, "cause", { value: cause, writable: true, configurable: true });
}
