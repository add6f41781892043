// The job's `fetch`, in the forms that curl and git want.

import { textToBytes } from "./text.js";

/** @type {(url: string, options: RequestInit) => Promise<Response>} */
function request(url, options) {
  return fetch(url, options).catch((error) => {
    throw error.cause?.message ? new TypeError(`${error.message}: ${error.cause.message}`) : error;
  });
}

const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504];

/** What commands/curl.js asks of the next request, and the status that it got. just-bash's curl lies between them. */
export const transfer = { retries: 0, delayMs: 0, status: 0 };

/** @type {NonNullable<import("just-bash").BashOptions["fetch"]>} */
export async function fetchForCurl(url, { method, headers, body, followRedirects, timeoutMs } = {}) {
  const send = () =>
    request(url, {
      method,
      headers,
      body: typeof body === "string" ? textToBytes(body) : body,
      signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined,
      redirect: followRedirects ? "follow" : "manual",
    });
  let response = await send();
  for (let retry = 0; retry < transfer.retries && TRANSIENT_STATUSES.includes(response.status); retry++) {
    await response.body?.cancel();
    await new Promise((wake) => setTimeout(wake, transfer.delayMs || 1000 * 2 ** retry));
    response = await send();
  }
  transfer.status = response.status;
  const { status, statusText } = response;
  const content = new Uint8Array(await response.arrayBuffer());
  return { status, statusText, url: response.url, headers: Object.fromEntries(response.headers), body: content };
}

/** @type {import("isomorphic-git").HttpClient} */
export const httpForGit = {
  async request({ url, method, headers, body }) {
    const content = body && Buffer.concat(await Array.fromAsync(body));
    const response = await request(url, { method, headers, body: content });
    return {
      url: response.url,
      method,
      statusCode: response.status,
      statusMessage: response.statusText,
      headers: Object.fromEntries(response.headers),
      body: /** @type {any} */ ([new Uint8Array(await response.arrayBuffer())]),
    };
  },
};
