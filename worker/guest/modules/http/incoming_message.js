import { requireFromNode } from "../node/library.js";

/** @import { Exchange, ResponseHead } from "../../globals/fetch/exchange.js" */

/** Node keeps only the first of each. */
const SINGLE = /^(?:age|content-length|content-type|etag|expires|last-modified|location|retry-after|server)$/;

/** @type {(name: string, values: string[]) => string | string[]} */
const combined = (name, values) => (name === "set-cookie" ? values : SINGLE.test(name) ? values[0] : values.join(", "));

/**
 * A request's own failure, with the code that Node's `http` has for it.
 * @param {any} error
 * @param {string} message for a connection that was lost
 */
export function asHttpError(error, message) {
  if (error?.code === "UND_ERR_CONNECT_TIMEOUT") error.code = "ETIMEDOUT";
  const isLost = error?.code === "UND_ERR_SOCKET" || error?.code === "ECONNRESET";
  return isLost ? Object.assign(error, { code: "ECONNRESET", message }) : error;
}

export class IncomingMessage extends requireFromNode("stream").Readable {
  aborted = false;
  complete = false;
  method = null;
  /** @type {string[]} */
  rawTrailers = [];
  trailers = {};
  url = "";
  #exchange;

  /**
   * @param {any} request
   * @param {Exchange} exchange
   * @param {ResponseHead} head
   */
  constructor(request, exchange, { version, status, statusText, fields }) {
    super();
    this.#exchange = exchange;
    this.req = request;
    this.socket = this.connection = request.socket;
    this.statusCode = status;
    this.statusMessage = statusText;
    [this.httpVersionMajor, this.httpVersionMinor = 0] = version.split(".").map(Number);
    this.httpVersion = `${this.httpVersionMajor}.${this.httpVersionMinor}`;
    this.rawHeaders = fields.flat();
    const groups = [...Map.groupBy(fields, ([name]) => name.toLowerCase())];
    const distinct = groups.map(([name, group]) => /** @type {const} */ ([name, group.map(([, value]) => value)]));
    this.headersDistinct = Object.fromEntries(distinct);
    this.headers = Object.fromEntries(distinct.map(([name, values]) => [name, combined(name, values)]));
  }

  /** @type {(milliseconds: number, callback?: Function) => this} */
  setTimeout(milliseconds, callback) {
    this.socket.setTimeout(milliseconds, callback);
    return this;
  }

  _read() {
    this.#exchange.read().then(
      (piece) => {
        this.socket.noteActivity();
        this.complete = !piece;
        this.push(piece ?? null);
      },
      (error) => this.destroy(asHttpError(error, "aborted")),
    );
  }

  /** @type {(error: Error | null, done: Function) => void} */
  _destroy(error, done) {
    if (!this.complete) {
      this.aborted = true;
      this.emit("aborted");
    }
    this.req.destroy();
    // As in Node, a response that nobody listens to fails quietly.
    done(this.listenerCount("error") > 0 ? error : null);
  }
}
