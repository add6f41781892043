// Tool calls and requests, which Python starts by number and collects when they have finished.

/** @typedef {{ error?: string, text?: string, bytes?: Uint8Array }} Answer */

/** @type {Map<number, Answer | undefined>} */
const calls = new Map();
let lastNumber = 0;
let milliseconds = -1;
let wake = () => {};

/** @param {Promise<Answer>} answer */
export function startCall(answer) {
  const number = ++lastNumber;
  calls.set(number, undefined);
  answer.then((settled) => {
    if (calls.has(number)) calls.set(number, settled);
    wake();
  });
  return number;
}

/**
 * @param {number} number
 * @returns {Answer | undefined} nothing until it has finished
 */
export function takeAnswer(number) {
  const answer = calls.get(number);
  if (answer) calls.delete(number);
  return answer;
}

export const listFinished = () => [...calls].flatMap(([number, answer]) => (answer ? [number] : [])).join(" ");

export const forgetCalls = () => calls.clear();

/** @param {number} limit of the next wait; negative for none */
export const limitWait = (limit) => void (milliseconds = limit);

/**
 * Settles when a call finishes, or when the time is up.
 * @returns {Promise<number>} 0, as system(3) gives
 */
export const waitForCalls = () =>
  new Promise((resolve) => {
    const immediate = milliseconds === 0 ? setImmediate(() => wake()) : undefined;
    const timer = milliseconds > 0 ? setTimeout(() => wake(), milliseconds) : undefined;
    wake = () => {
      clearImmediate(immediate);
      clearTimeout(timer);
      resolve(0);
    };
  });

/**
 * @param {string} requestJson its `url`, `method`, `headers` and `timeoutMs`
 * @param {Uint8Array<ArrayBuffer> | undefined} body
 * @returns {Promise<Answer>}
 */
export async function request(requestJson, body) {
  const { url, method, headers, timeoutMs } = JSON.parse(requestJson);
  const stopper = new AbortController();
  const timer = timeoutMs === null ? undefined : setTimeout(() => stopper.abort(), timeoutMs);
  try {
    // Python's libraries follow redirects themselves, and keep cookies on the way.
    const response = await fetch(url, { method, headers, body, redirect: "manual", signal: stopper.signal });
    const bytes = new Uint8Array(await response.arrayBuffer());
    return { text: JSON.stringify([response.status, response.statusText, [...response.headers]]), bytes };
  } catch (/** @type {any} */ error) {
    const text = error.cause?.message ? `${error.message}: ${error.cause.message}` : error.message;
    return { error: stopper.signal.aborted ? "TIMEOUT" : String(error.code ?? "FAILED"), text };
  } finally {
    clearTimeout(timer);
  }
}
