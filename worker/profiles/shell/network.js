// The job's `fetch`, in the forms that curl and git want.

/** @type {(url: string, options: RequestInit) => Promise<Response>} */
function request(url, options) {
  return fetch(url, options).catch((error) => {
    throw error.cause?.message ? new TypeError(`${error.message}: ${error.cause.message}`) : error;
  });
}

/** @type {NonNullable<import("just-bash").BashOptions["fetch"]>} */
export async function fetchForCurl(url, { method, headers, body, followRedirects, timeoutMs } = {}) {
  const signal = timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined;
  const response = await request(url, {
    method,
    headers,
    body,
    signal,
    redirect: followRedirects ? "follow" : "manual",
  });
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
