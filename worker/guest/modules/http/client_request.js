import { codedError } from "../../globals/errors.js";
import { Exchange } from "../../globals/fetch/exchange.js";
import { nextTick } from "../../globals/ticks.js";
import { requireFromNode } from "../node/library.js";
import { asHttpError, IncomingMessage } from "./incoming_message.js";
import { Socket } from "./socket.js";

/** @import { RequestTerms } from "./options.js" */

const { Writable } = requireFromNode("stream");
const NOTHING = new Uint8Array(0);

/** @type {(name: unknown, label?: string) => void} */
export function validateHeaderName(name, label = "Header name") {
  if (typeof name === "string" && /^[!#$%&'*+\-.^_`|~\dA-Za-z]+$/.test(name)) return;
  throw codedError(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
}

/** @type {(name: string, value: unknown) => void} */
export function validateHeaderValue(name, value) {
  if (value === undefined) {
    throw codedError(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  }
  if (/[^\t -~\x80-\xff]/.test(`${value}`)) {
    throw codedError(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
  }
}

/** @param {string} message */
const connectionReset = (message) => codedError(Error, "ECONNRESET", message);

export class ClientRequest extends Writable {
  aborted = false;
  finished = false;
  reusedSocket = false;
  /** @type {IncomingMessage | null} */
  res = null;
  /** @type {Map<string, [name: string, value: any]>} by the name in lower case */
  #headers = new Map();
  #origin;
  /** @type {Exchange | undefined} */
  #exchange;
  #hasSentBody = false;
  #wasWritten = false;

  /** @param {RequestTerms} terms */
  constructor({ protocol, host: authority, path, method, headers, options, onResponse }) {
    super({ autoDestroy: false });
    validateHeaderName(method, "Method");
    const url = new (host.loadGlobal("URL"))(`${protocol}//${authority}`);
    this.#origin = url.origin;
    Object.assign(this, { protocol, host: url.hostname, path, method, agent: options.agent });
    for (const [name, value] of headers) this.appendHeader(name, value);
    if (options.auth && !this.hasHeader("authorization")) {
      this.setHeader("Authorization", `Basic ${host.loadGlobal("Buffer").from(options.auth).toString("base64")}`);
    }
    this.socket = this.connection = new Socket(this, protocol === "https:");
    this.socket.on("timeout", () => [this, this.res].forEach((emitter) => emitter?.emit("timeout")));
    if (options.timeout) this.setTimeout(options.timeout);
    if (options.signal) this.#follow(options.signal);
    if (onResponse) this.once("response", onResponse);
    nextTick(() => this.destroyed || this.emit("socket", this.socket));
  }

  /** @param {any} signal */
  #follow(signal) {
    const { AbortError } = requireFromNode("internal/errors");
    const abort = () => this.destroy(new AbortError(undefined, { cause: signal.reason }));
    if (signal.aborted) return void abort();
    signal.addEventListener("abort", abort);
    this.once("close", () => signal.removeEventListener("abort", abort));
  }

  get headersSent() {
    return this.#exchange !== undefined;
  }

  /** @type {(name: string, value: unknown) => this} */
  setHeader(name, value) {
    if (this.headersSent) {
      throw codedError(Error, "ERR_HTTP_HEADERS_SENT", "Cannot set headers after they are sent to the client");
    }
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  /** @type {(name: string, value: unknown) => this} */
  appendHeader(name, value) {
    return this.setHeader(name, this.hasHeader(name) ? [this.getHeader(name), value].flat() : value);
  }

  /** @param {string} name */
  getHeader(name) {
    return this.#headers.get(name.toLowerCase())?.[1];
  }

  /** @param {string} name */
  hasHeader(name) {
    return this.#headers.has(`${name}`.toLowerCase());
  }

  /** @param {string} name */
  removeHeader(name) {
    this.#headers.delete(name.toLowerCase());
  }

  getHeaderNames() {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames() {
    return Array.from(this.#headers.values(), ([name]) => name);
  }

  getHeaders() {
    return {
      __proto__: null,
      ...Object.fromEntries(this.getHeaderNames().map((name) => [name, this.getHeader(name)])),
    };
  }

  /** @type {(milliseconds: number, callback?: Function) => this} */
  setTimeout(milliseconds, callback) {
    if (callback) this.once("timeout", callback);
    this.socket.setTimeout(milliseconds);
    return this;
  }

  setNoDelay() {}

  setSocketKeepAlive() {}

  flushHeaders() {
    if (!this.headersSent) this.#send(/^(?:GET|HEAD)$/.test(this.method) ? NOTHING : undefined);
  }

  abort() {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  /** @param {any[]} values */
  write(...values) {
    // `end` does not come through here, so a body that is given only to that is known to be whole.
    this.#wasWritten ||= values[0]?.length !== 0;
    return super.write(...values);
  }

  /** @param {any[]} values */
  end(...values) {
    this.finished = true;
    return super.end(...values);
  }

  /** @param {Uint8Array | undefined} wholeBody */
  #send(wholeBody) {
    const fields = [...this.#headers.values()].flatMap(([name, value]) =>
      (/^cookie$/i.test(name) ? [[value].flat().join("; ")] : [value].flat()).map(
        (each) => /** @type {[string, string]} */ ([name, `${each}`]),
      ),
    );
    const path = this.path.replace(/^(?!\/)/, "/").replace(/[^!-~]/g, (/** @type {string} */ each) => encodeURI(each));
    const exchange = (this.#exchange = new Exchange(this.method, this.#origin + path, fields, wholeBody));
    this.#hasSentBody = wholeBody !== undefined;
    exchange.head().then(
      // In a tick, so that what a listener throws is an uncaught exception and no rejection.
      (head) => nextTick(() => this.destroyed || this.#deliver(new IncomingMessage(this, exchange, head))),
      (error) => this.destroy(asHttpError(error, "socket hang up")),
    );
    if (/^100-continue$/i.test(this.getHeader("expect"))) nextTick(() => this.emit("continue"));
    return exchange;
  }

  /** @param {IncomingMessage} response */
  #deliver(response) {
    this.res = response;
    this.socket.noteActivity();
    if (!this.emit("response", response)) response.resume();
  }

  /** @type {(bytes: Uint8Array, encoding: string, done: Function) => void} */
  _write(bytes, _encoding, done) {
    if (bytes.length === 0 || this.#hasSentBody) return done();
    if (!this.#wasWritten && !this.headersSent) return (this.#send(bytes), done());
    (this.#exchange ?? this.#send(undefined)).write(bytes, false).then(() => {
      this.socket.noteActivity();
      done();
    });
  }

  /** @param {Function} done */
  _final(done) {
    if (!this.#exchange) this.#send(NOTHING);
    else if (!this.#hasSentBody) this.#exchange.write(NOTHING, true);
    done();
  }

  /** @type {(error: Error | null, done: Function) => void} */
  _destroy(error, done) {
    this.socket.destroy();
    if (this.res && !this.res.complete) this.res.destroy(connectionReset("aborted"));
    this.#exchange?.cancel(error ?? connectionReset("aborted"));
    done(error ?? (this.res || (this.aborted && !this.headersSent) ? null : connectionReset("socket hang up")));
  }
}
