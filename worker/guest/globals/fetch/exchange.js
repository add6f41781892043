// One request and its response, as bytes. `fetch` and `http` are both built on it.

import * as NetworkLimits from "tables:NetworkLimits";
import * as NetworkOperation from "tables:NetworkOperation";
import { codedError } from "../errors.js";
import { latin1 } from "../text/codecs.js";

/** @import { NetworkCall, NetworkReply } from "../../runtime/network.js" */
/** @typedef {{ version: string, status: number, statusText: string, fields: [string, string][] }} ResponseHead */

const NOTHING = new Uint8Array(0);
/** The size of ResponsePart in ipc/network_frames.h. */
const PART_BYTES = 12;
const STATUS_LINE = /^HTTP\/(\S+) +\d+ ?(.*)/;
const FIELD_LINE = /^([!#$%&'*+\-.^_`|~\dA-Za-z]+):(.*)/s;
const { parse } = JSON;

let requestsMade = 0;

/**
 * @param {number} status
 * @param {Uint8Array} bytes
 * @returns {ResponseHead}
 */
function parseHead(status, bytes) {
  const [first, ...lines] = latin1
    .decode(bytes)
    .replace(/[\0\r]/g, " ")
    .split("\n");
  const [, version = "1.1", reason = ""] = STATUS_LINE.exec(first) ?? [];
  /** @type {[string, string][]} */
  const fields = [];
  for (const line of lines) {
    const field = FIELD_LINE.exec(line);
    if (field) fields.push([field[1], withoutSpace(field[2])]);
  }
  return { version, status, statusText: withoutSpace(reason), fields };
}

/** @param {string} text whose bytes of UTF-8 `trim` could take for spaces */
const withoutSpace = (text) => text.replace(/^[\t ]+|(?<![\t ])[\t ]+$/g, "");

/** @param {string | undefined} reply */
function failureIn(reply) {
  if (reply === undefined) return new RangeError("Array buffer allocation failed");
  const { code, message } = parse(reply);
  return codedError(Error, code, message);
}

export class Exchange {
  #number = requestsMade++;
  #job = host.network.currentJob();
  /** @type {Uint8Array[]} */
  #unread = [];
  #unreadBytes = 0;
  /** @type {NetworkCall | undefined} */
  #reading;
  /** @type {(() => void) | undefined} */
  #wake;
  /** @type {ResponseHead | undefined} */
  #head;
  #hasEnded = false;
  /** @type {{ reason: unknown } | undefined} */
  #failure;

  /**
   * Sends the request.
   * @param {string} method
   * @param {string} url
   * @param {[string, string][]} fields
   * @param {Uint8Array | undefined} body undefined if it follows in calls of `write`
   */
  constructor(method, url, fields, body) {
    const isWhole = body !== undefined && body.length <= NetworkLimits.largestPiece;
    let text = `${method} ${url}`;
    if (body && !isWhole) text += `\ncontent-length:${body.length}`;
    for (const [name, value] of fields) text += `\n${name}:${value}`;
    if (text.length > NetworkLimits.largestHead) {
      const message = `The URL and headers are larger than ${NetworkLimits.largestHead} bytes.`;
      this.#fail(codedError(Error, "UND_ERR_HEADERS_OVERFLOW", message));
      return;
    }
    this.#ask(isWhole ? NetworkOperation.send : NetworkOperation.begin, latin1.encode(text), isWhole ? body : NOTHING);
    if (body && !isWhole) this.write(body, true);
  }

  /** @type {(operation: number, head: Uint8Array, body: Uint8Array) => void} */
  #ask(operation, head, body) {
    this.#reading = host.network.call(operation, this.#number, head, body, (reply) => this.#take(reply));
    if (!this.#reading) this.#fail(codedError(Error, "NETWORK_DENIED", "This job has no network."));
  }

  /** @param {NetworkReply} reply */
  #take(reply) {
    this.#reading = undefined;
    if (this.#hasEnded) return;
    if (reply === undefined) return this.cancel(failureIn(reply));
    if (typeof reply === "string") return this.#fail(failureIn(reply));
    const [status, headBytes, isLast] = new Uint32Array(reply, 0, 3);
    this.#head ??= parseHead(status, new Uint8Array(reply, PART_BYTES, headBytes));
    const piece = new Uint8Array(reply, PART_BYTES + headBytes);
    if (piece.length > 0) this.#unread.push(piece);
    this.#unreadBytes += piece.length;
    this.#hasEnded = isLast !== 0;
    this.#readAhead();
    this.#wake?.();
  }

  /** So a short response gives up its place in the broker even if the script never reads its body. */
  #readAhead() {
    if (this.#isOpen() && !this.#reading && this.#unreadBytes < NetworkLimits.largestPiece) {
      this.#ask(NetworkOperation.read, NOTHING, NOTHING);
    }
  }

  #isOpen() {
    if (!this.#hasEnded && this.#job !== host.network.currentJob()) {
      this.#fail(codedError(Error, "ABORT_ERR", "The request ended with the job that made it."));
    }
    return !this.#hasEnded;
  }

  /** @param {unknown} reason */
  #fail(reason) {
    this.#failure ??= { reason };
    this.#hasEnded = true;
    // What waited in an earlier job must not go on in this one.
    if (this.#job === host.network.currentJob()) this.#wake?.();
  }

  /** @returns {Promise<void>} */
  #nextReply() {
    if (this.#reading) host.network.await(this.#reading);
    return new Promise((resolve) => (this.#wake = resolve));
  }

  /** @returns {Promise<ResponseHead>} */
  async head() {
    while (!this.#head && this.#isOpen()) await this.#nextReply();
    if (!this.#head) throw this.#failure?.reason;
    return this.#head;
  }

  /** @returns {Promise<Uint8Array | undefined>} the next piece of the body, which is the caller's own */
  async read() {
    while (this.#unread.length === 0 && this.#isOpen()) await this.#nextReply();
    const piece = this.#unread.shift();
    if (!piece && this.#failure) throw this.#failure.reason;
    this.#unreadBytes -= piece?.length ?? 0;
    this.#readAhead();
    return piece;
  }

  /**
   * Await it before the next call. A failure shows in `head` and `read`.
   * @param {Uint8Array} bytes
   * @param {boolean} isLast
   * @returns {Promise<boolean>} whether more is wanted
   */
  async write(bytes, isLast) {
    for (let at = 0, isDone = false; !isDone; at += NetworkLimits.largestPiece) {
      if (!this.#isOpen()) return false;
      isDone = at + NetworkLimits.largestPiece >= bytes.length;
      const operation = isDone && isLast ? NetworkOperation.finish : NetworkOperation.write;
      const piece = bytes.subarray(at, at + NetworkLimits.largestPiece);
      const reply = await new Promise((resolve) => {
        const call = host.network.call(operation, this.#number, NOTHING, piece, resolve);
        if (call && operation === NetworkOperation.write) host.network.await(call);
      });
      if (typeof reply === "string") return false;
    }
    return true;
  }

  /** @param {unknown} reason what `head` and `read` throw from now on */
  cancel(reason) {
    if (this.#isOpen()) host.network.call(NetworkOperation.cancel, this.#number, NOTHING, NOTHING, () => {});
    this.#unread = [];
    this.#fail(reason);
  }
}
