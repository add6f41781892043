// The content of a Request or a Response: https://fetch.spec.whatwg.org/#body-mixin

import { utf8 } from "../text/codecs.js";
import { bytesOf, joinBytes, types } from "../types.js";
import { isA, isObject, toBufferSource } from "../webidl.js";
import { Download } from "./download.js";
import { entriesOf, FormData } from "./form_data.js";
import { writeMultipart } from "./multipart.js";

const IS_DISTURBED = Symbol.for("nodejs.stream.disturbed");

/** @param {Uint8Array} bytes */
const streamOf = (bytes) =>
  new (host.loadGlobal("ReadableStream"))({
    type: "bytes",
    /** @param {any} controller */
    pull(controller) {
      if (bytes.length > 0) controller.enqueue(bytes.slice());
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });

/**
 * The stream stays locked, as the standard asks.
 * @param {any} stream
 */
async function readAll(stream) {
  const reader = stream.getReader();
  const chunks = [];
  for (let step; !(step = await reader.read()).done;) {
    if (!types.isUint8Array(step.value)) throw new TypeError("Received non-Uint8Array chunk");
    chunks.push(step.value);
  }
  return joinBytes(chunks);
}

/** Most bodies are read whole, so bytes become a stream only when a script asks for one. */
export class Body {
  /** @type {Uint8Array | undefined} clones share them, so they never change */
  #bytes;
  /** @type {any} */
  #stream;
  /** @type {Download | undefined} */
  #download;
  #wereBytesTaken = false;
  /** Whether it came from a stream, and so cannot be sent twice. */
  isStreamed;

  /** @param {any} source bytes, a Download or a ReadableStream */
  constructor(source, isStreamed = !types.isUint8Array(source)) {
    if (types.isUint8Array(source)) this.#bytes = source;
    else if (source instanceof Download) this.#download = source;
    else this.#stream = source;
    this.isStreamed = isStreamed;
  }

  get stream() {
    if (this.#stream) return this.#stream;
    const download = this.#wereBytesTaken ? undefined : this.#download;
    this.#stream = download?.toStream() ?? streamOf(this.#bytes ?? new Uint8Array(0));
    if (this.#wereBytesTaken) this.#stream.getReader().cancel();
    return this.#stream;
  }

  /** @returns {boolean} */
  get isUsed() {
    return this.#stream ? this.#stream[IS_DISTURBED] : this.#wereBytesTaken;
  }

  /** @returns {boolean} */
  get isUnusable() {
    return this.isUsed || this.#stream?.locked === true;
  }

  /** @returns {Uint8Array | Promise<Uint8Array>} bytes that clones share, or a promise of the caller's own */
  read() {
    if (this.#stream) return readAll(this.#stream);
    this.#wereBytesTaken = true;
    return this.#download?.readAll() ?? /** @type {Uint8Array} */ (this.#bytes);
  }

  /** Gives its content to a new body, and is then used up. */
  move() {
    if (!this.#stream) return new Body(this.read());
    return new Body(this.#stream.pipeThrough(new (host.loadGlobal("TransformStream"))()), this.isStreamed);
  }

  clone() {
    if (!this.#stream && !this.#download) return new Body(this.#bytes);
    const [own, other] = host.load("node:internal/webstreams/readablestream").readableStreamTee(this.stream, true);
    this.#stream = own;
    return new Body(other, this.isStreamed);
  }
}

/** @param {any} blob */
const bodyOfBlob = (blob) => new Body(host.load("nodeLibrary").bytesOfBlob(blob));

/** @param {AsyncIterable<unknown>} chunks */
async function* asBytes(chunks) {
  for await (const chunk of chunks)
    yield typeof chunk === "string" ? utf8.encode(chunk) : toBufferSource("chunk", chunk);
}

/**
 * @param {any} source
 * @returns {[body: Body, type?: string]}
 */
export function extractBody(source) {
  if (bytesOf(source)) return [new Body(new Uint8Array(toBufferSource("body", source)))];
  if (isA(source, "Blob") || isA(source, "File")) return [bodyOfBlob(source), source.type || undefined];
  if (source instanceof FormData) {
    const [blob, type] = writeMultipart(entriesOf(source));
    return [bodyOfBlob(blob), type];
  }
  if (isA(source, "ReadableStream")) {
    const body = new Body(source);
    if (body.isUnusable) throw new TypeError("Response body object should not be disturbed or locked");
    return [body];
  }
  // As in Node, which so takes its own streams.
  if (isObject(source) && Symbol.asyncIterator in source) {
    return [new Body(host.loadGlobal("ReadableStream").from(asBytes(/** @type {any} */ (source))))];
  }
  const type = isA(source, "URLSearchParams") ? "application/x-www-form-urlencoded" : "text/plain";
  return [new Body(utf8.encode(`${source}`)), `${type};charset=UTF-8`];
}
