// https://fetch.spec.whatwg.org/#fetch-method, as on a server: there is no CORS, no cookie jar and no cache.
// The supervisor checks each hop as a request of its own, so nothing here is a guard.

import { latin1, utf8 } from "../text/codecs.js";
import { types } from "../types.js";
import { checkArguments } from "../webidl.js";
import { Body } from "./body.js";
import { ACCEPTED_CODINGS } from "./decoding.js";
import { Download } from "./download.js";
import { Exchange } from "./exchange.js";
import { withCause } from "./failures.js";
import { fieldsOf, frozenFrom } from "./headers.js";
import { checkIntegrity, readDataUrl } from "./local_responses.js";
import { Request, stateIn } from "./request.js";
import { REDIRECTS, responseWith, WITHOUT_BODY } from "./response.js";

/** @import { RequestState } from "./request.js" */
/** @typedef {{ method: string, url: string, fields: [string, string][], bytes?: Uint8Array, stream?: any }} Hop */

const MOST_REDIRECTS = 20;
const NOTHING = new Uint8Array(0);
const ABOUT_THE_BODY = /^content-(?:encoding|language|length|location|type)$/i;
const FOR_ONE_ORIGIN = /^(?:authorization|cookie)$/i;

/** @param {string} url */
const withoutFragment = (url) => url.split("#", 1)[0];

/**
 * @param {RequestState} request
 * @returns {Hop}
 */
function firstHop({ body, headers, method, url }) {
  const fields = fieldsOf(headers);
  const defaults = {
    accept: "*/*",
    "user-agent": "sandboxd",
    // A range of a compressed body could not be decoded.
    "accept-encoding": headers.has("range") ? "identity" : ACCEPTED_CODINGS,
  };
  for (const field of Object.entries(defaults)) if (!headers.has(field[0])) fields.push(field);
  return { method, url: withoutFragment(url), fields, ...(body?.isStreamed && { stream: body.stream }) };
}

/**
 * @param {Hop} hop
 * @param {number} status
 * @param {string} location
 * @returns {Hop}
 */
function nextHop(hop, status, location) {
  const URL = host.loadGlobal("URL");
  const target = new URL(utf8.decode(latin1.encode(location)), hop.url);
  if (!/^https?:$/.test(target.protocol)) throw new Error("URL scheme must be a HTTP(S) scheme");
  if (hop.stream && status !== 303) throw new Error("a body that is a stream cannot be sent again after a redirect");
  const becomesGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  const isElsewhere = target.origin !== new URL(hop.url).origin;
  return {
    method: becomesGet ? "GET" : hop.method,
    url: withoutFragment(target.href),
    fields: hop.fields.filter(
      ([name]) => !(becomesGet && ABOUT_THE_BODY.test(name)) && !(isElsewhere && FOR_ONE_ORIGIN.test(name)),
    ),
    bytes: becomesGet ? NOTHING : hop.bytes,
  };
}

/**
 * @param {Exchange} exchange
 * @param {any} stream
 */
async function upload(exchange, stream) {
  try {
    for await (const chunk of stream) {
      const bytes = typeof chunk === "string" ? utf8.encode(chunk) : chunk;
      if (!types.isUint8Array(bytes)) throw new TypeError("Received non-Uint8Array chunk");
      if (!(await exchange.write(bytes, false))) return;
    }
    await exchange.write(NOTHING, true);
  } catch (thrown) {
    exchange.cancel(thrown);
  }
}

/**
 * @param {RequestState} request
 * @param {any} signal
 */
async function fetchOverHttp(request, signal) {
  let hop = firstHop(request);
  if (!hop.stream) {
    const content = request.body?.read() ?? NOTHING;
    hop.bytes = content instanceof Promise ? await content : content;
  }
  for (let redirects = 0; ; redirects++) {
    signal?.throwIfAborted();
    const exchange = new Exchange(hop.method, hop.url, hop.fields, hop.bytes);
    const abort = () => exchange.cancel(signal.reason);
    const onEnd = () => signal?.removeEventListener("abort", abort);
    signal?.addEventListener("abort", abort);
    try {
      if (hop.stream) upload(exchange, hop.stream);
      const { status, statusText, fields } = await exchange.head();
      const headers = frozenFrom(fields);
      const isRedirect = REDIRECTS.includes(status) && request.redirect !== "manual";
      if (isRedirect && request.redirect === "error") throw new Error("unexpected redirect");
      const location = isRedirect ? headers.get("location") : null;
      const state = { type: "basic", url: hop.url, redirected: redirects > 0, status, statusText, headers };
      if (location === null && hop.method !== "HEAD" && !WITHOUT_BODY.includes(status)) {
        return { ...state, body: new Body(new Download(exchange, headers.get("content-encoding"), signal, onEnd)) };
      }
      exchange.cancel(undefined);
      onEnd();
      if (location === null) return { ...state, body: null };
      if (redirects === MOST_REDIRECTS) throw new Error("redirect count exceeded");
      hop = nextHop(hop, status, location);
    } catch (thrown) {
      exchange.cancel(thrown);
      onEnd();
      throw thrown;
    }
  }
}

/** @param {string} url */
function fetchLocally(url) {
  if (!url.startsWith("data:")) throw new Error("unknown scheme");
  const [bytes, type] = readDataUrl(url);
  return { type: "basic", url, statusText: "OK", headers: frozenFrom([["content-type", type]]), body: new Body(bytes) };
}

/**
 * @param {unknown} input
 * @param {unknown} [init]
 */
export async function fetch(input, init = undefined) {
  checkArguments(arguments.length, "input");
  const request = /** @type {RequestState} */ (stateIn(new Request(input, init)));
  const signal = /** @type {any} */ (request.followed);
  const failure = new TypeError("fetch failed");
  try {
    signal?.throwIfAborted();
    const isHttp = /^https?:/.test(request.url);
    const state = isHttp ? await fetchOverHttp(request, signal) : fetchLocally(withoutFragment(request.url));
    if (request.integrity) {
      const bytes = (await state.body?.read()) ?? NOTHING;
      checkIntegrity(bytes, request.integrity);
      state.body &&= new Body(bytes);
    }
    return responseWith(state);
  } catch (cause) {
    throw signal?.aborted ? signal.reason : withCause(failure, cause);
  }
}
