// https://fetch.spec.whatwg.org/#request-class. There is no page, so a URL must be absolute.

import { wrongType } from "../errors.js";
import {
  checkArguments,
  defineAttributes,
  defineInterface,
  isA,
  isObject,
  toByteString,
  toDictionary,
  toEnumeration,
  toUsvString,
} from "../webidl.js";
import { extractBody } from "./body.js";
import { checkUsable, defineBodyMembers } from "./body_methods.js";
import { copyOf, Headers, TOKEN } from "./headers.js";
import { parseUrl } from "./urls.js";

/** @import { Message } from "./body_methods.js" */

const DEFAULTS = {
  method: "GET",
  url: "",
  destination: "",
  referrer: "about:client",
  referrerPolicy: "",
  mode: "cors",
  credentials: "same-origin",
  cache: "default",
  redirect: "follow",
  integrity: "",
  keepalive: false,
  isReloadNavigation: false,
  isHistoryNavigation: false,
  duplex: "half",
};

/** @typedef {typeof DEFAULTS & Message & { followed: unknown }} RequestState `followed` is the caller's AbortSignal */

/** @param {unknown} value */
function toMethod(value) {
  const method = toByteString(value);
  if (!TOKEN.test(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (/^(?:CONNECT|TRACE|TRACK)$/i.test(method)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return /^(?:DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i.test(method) ? method.toUpperCase() : method;
}

/** @type {(choices: string) => (value: unknown, name: string) => string} */
const oneOf = (choices) => (value, name) => toEnumeration(`init.${name}`, value, choices.split("|"));

/** @type {Record<string, (value: any, name: string) => unknown>} in the order in which the standard reads them */
const INIT_MEMBERS = {
  body: (value) => value,
  cache: oneOf("default|no-store|reload|no-cache|force-cache|only-if-cached"),
  credentials: oneOf("omit|same-origin|include"),
  duplex: oneOf("half"),
  headers: (value) => new Headers(value),
  integrity: (value) => `${value}`,
  keepalive: Boolean,
  method: toMethod,
  mode: oneOf("same-origin|no-cors|cors"),
  priority: oneOf("high|low|auto"),
  redirect: oneOf("follow|error|manual"),
  referrer: (value) => toUsvString(value) && parseUrl(value).href,
  referrerPolicy: oneOf(
    "|no-referrer|no-referrer-when-downgrade|same-origin|origin|strict-origin|origin-when-cross-origin|" +
      "strict-origin-when-cross-origin|unsafe-url",
  ),
  signal(value) {
    if (value === null || isA(value, "AbortSignal")) return value;
    throw wrongType("init.signal", "an instance of AbortSignal", value);
  },
  window(value) {
    if (value !== null) throw wrongType("init.window", "null", value);
  },
};

/** @param {unknown} init */
function toRequestInit(init) {
  /** @type {Record<string, any>} */
  const given = Object.create(null);
  if (init === undefined) return given;
  const source = toDictionary("init", init);
  for (const [name, convert] of Object.entries(INIT_MEMBERS)) {
    const value = source[name];
    if (value !== undefined) given[name] = convert(value, name);
  }
  return given;
}

/** @param {unknown} input */
function toRequestUrl(input) {
  const { href, username, password } = parseUrl(input);
  if (username || password)
    throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  return href;
}

/** @type {(state: RequestState, given: Record<string, any>) => void} */
function setBody(state, { body: source = null, duplex }) {
  if ((source !== null || state.body) && (state.method === "GET" || state.method === "HEAD")) {
    throw new TypeError("Request with GET/HEAD method cannot have body.");
  }
  const [body, type] = source === null ? [state.body] : extractBody(source);
  if (body?.isStreamed) {
    if (source !== null && !duplex) throw new TypeError("RequestInit: duplex option is required when sending a body.");
    if (state.keepalive || state.mode === "no-cors")
      throw new TypeError("A stream cannot be sent with keepalive or no-cors.");
  }
  if (type && !state.headers.has("content-type")) state.headers.set("content-type", type);
  if (source === null) checkUsable(body);
  state.body = source === null && body ? body.move() : body;
}

/** @type {(value: unknown) => RequestState | undefined} */
export let stateIn;

export class Request {
  /** @type {RequestState} */
  #state;
  /** @type {unknown} */
  #signal;

  static {
    stateIn = (value) => (isObject(value) && #state in value ? value.#state : undefined);
    defineAttributes(this, [...Object.keys(DEFAULTS), "headers"], (request) => request.#state);
    defineBodyMembers(this, (request) => request.#state);
  }

  /**
   * @param {unknown} input a URL or a Request
   * @param {unknown} [init]
   */
  constructor(input, init = undefined) {
    checkArguments(arguments.length, "input");
    const base = stateIn(input) ?? {
      ...DEFAULTS,
      url: toRequestUrl(input),
      body: null,
      headers: new Headers(),
      followed: null,
    };
    const given = toRequestInit(init);
    const { referrer, referrerPolicy } = Object.keys(given).length > 0 ? DEFAULTS : base;
    const { headers = copyOf(base.headers), signal: followed = base.followed } = given;
    const state = { ...base, referrer, referrerPolicy, ...given, body: base.body, headers, followed };
    if (state.cache === "only-if-cached" && state.mode !== "same-origin") {
      throw new TypeError("'only-if-cached' can be set only with 'same-origin' mode");
    }
    if (state.mode === "no-cors" && !["GET", "HEAD", "POST"].includes(state.method)) {
      throw new TypeError(`'${state.method}' is unsupported in no-cors mode.`);
    }
    setBody(state, given);
    this.#state = state;
  }

  get signal() {
    const { followed } = this.#state;
    return (this.#signal ??= host.loadGlobal("AbortSignal").any(followed ? [followed] : []));
  }

  clone() {
    const { body, headers, url } = this.#state;
    checkUsable(body);
    const copy = new Request(url);
    copy.#state = { ...this.#state, body: body && body.clone(), headers: copyOf(headers) };
    return copy;
  }
}

const SHOWN = `method url headers destination referrer referrerPolicy mode credentials cache redirect integrity keepalive
  isReloadNavigation isHistoryNavigation signal`;
defineInterface(Request, "Request", SHOWN.split(/\s+/));
