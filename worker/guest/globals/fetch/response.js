// https://fetch.spec.whatwg.org/#response-class

import { checkArguments, defineAttributes, defineInterface, toByteString, toDictionary } from "../webidl.js";
import { extractBody } from "./body.js";
import { checkUsable, defineBodyMembers } from "./body_methods.js";
import { copyOf, freeze, Headers } from "./headers.js";
import { parseUrl } from "./urls.js";

/** @import { Body } from "./body.js" */
/** @import { Message } from "./body_methods.js" */

const DEFAULTS = { type: "default", url: "", redirected: false, status: 200, statusText: "" };
/** As a body, it leaves the state to `responseWith`. */
const UNSET = {};
export const WITHOUT_BODY = [204, 205, 304];
export const REDIRECTS = [301, 302, 303, 307, 308];

/** @typedef {typeof DEFAULTS & Message} ResponseState */

/** @param {any} value */
const toUnsignedShort = (value) => +value & 0xffff;

/**
 * @param {unknown} init
 * @param {[body: Body, type?: string] | undefined} content
 * @returns {ResponseState}
 */
function stateFrom(init, content) {
  const { headers: pairs, status: number = 200, statusText: text = "" } = toDictionary("init", init);
  const [headers, status, statusText] = [new Headers(pairs), toUnsignedShort(number), toByteString(text)];
  if (status < 200 || status > 599)
    throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  if (/[^\t -~\x80-\xff]/.test(statusText)) throw new TypeError("Invalid statusText");
  if (content && WITHOUT_BODY.includes(status)) {
    throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  }
  if (content?.[1] && !headers.has("content-type")) headers.set("content-type", content[1]);
  return { ...DEFAULTS, status, statusText, headers, body: content?.[0] ?? null };
}

/** @type {(state: Partial<ResponseState> & { headers: Headers }) => Response} unlike the constructor, it checks nothing */
export let responseWith;

export class Response {
  #state = /** @type {ResponseState} */ (/** @type {unknown} */ (undefined));

  static {
    responseWith = (state) => {
      const response = new Response(UNSET);
      response.#state = { ...DEFAULTS, body: null, ...state };
      return response;
    };
    defineAttributes(this, [...Object.keys(DEFAULTS), "headers"], (response) => response.#state);
    defineBodyMembers(this, (response) => response.#state);
  }

  /**
   * @param {unknown} [body]
   * @param {unknown} [init]
   */
  constructor(body = null, init = undefined) {
    if (body !== UNSET) this.#state = stateFrom(init, body === null ? undefined : extractBody(body));
  }

  static error() {
    return responseWith({ type: "error", status: 0, headers: freeze(new Headers()) });
  }

  /** @type {(data: unknown, init?: unknown) => Response} */
  static json(data, init = undefined) {
    checkArguments(arguments.length, "data");
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    return responseWith(stateFrom(init, [extractBody(text)[0], "application/json"]));
  }

  /** @type {(url: unknown, status?: unknown) => Response} */
  static redirect(url, status = 302) {
    checkArguments(arguments.length, "url");
    const [location, code] = [parseUrl(url).href, toUnsignedShort(status)];
    if (!REDIRECTS.includes(code)) throw new RangeError(`Invalid status code ${code}`);
    return responseWith({ status: code, headers: freeze(new Headers({ location })) });
  }

  get ok() {
    return this.#state.status >= 200 && this.#state.status <= 299;
  }

  clone() {
    const { body, headers } = this.#state;
    checkUsable(body);
    return responseWith({ ...this.#state, body: body && body.clone(), headers: copyOf(headers) });
  }
}

defineInterface(Response, "Response", "status statusText headers body bodyUsed ok redirected type url".split(" "));
