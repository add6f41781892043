// The body of a fetched response, while it arrives.

import { codedError } from "../errors.js";
import { joinBytes } from "../types.js";
import { decoded } from "./decoding.js";
import { withCause } from "./failures.js";

/** @import { Exchange } from "./exchange.js" */

/** @param {Exchange} exchange */
async function* piecesOf(exchange) {
  for (let piece; (piece = await exchange.read());) yield piece;
}

export class Download {
  #exchange;
  #pieces;
  #signal;
  #onEnd;
  #bytes = 0;

  /**
   * @param {Exchange} exchange
   * @param {string | null} contentEncoding
   * @param {any} signal an AbortSignal, or null
   * @param {() => void} onEnd
   */
  constructor(exchange, contentEncoding, signal, onEnd) {
    this.#exchange = exchange;
    this.#pieces = decoded(piecesOf(exchange), contentEncoding);
    this.#signal = signal;
    this.#onEnd = onEnd;
  }

  /** @returns {Promise<Uint8Array | void>} */
  async #next() {
    try {
      const { value: piece } = await this.#pieces.next();
      this.#signal?.throwIfAborted();
      if (!piece) return this.#onEnd();
      const most = host.limit("responseBytes");
      if ((this.#bytes += piece.length) <= most) return piece;
      const message = `The response is larger than limits.maxResponseBytes, which is ${most}, once it is decompressed.`;
      throw codedError(Error, "RESPONSE_TOO_LARGE", message);
    } catch (cause) {
      this.#cancel(cause);
      throw this.#signal?.aborted ? this.#signal.reason : withCause(new TypeError("terminated"), cause);
    }
  }

  /** @param {unknown} reason */
  #cancel(reason) {
    this.#exchange.cancel(reason);
    this.#pieces.return().catch(() => {});
    this.#onEnd();
  }

  async readAll() {
    const pieces = [];
    for (let piece; (piece = await this.#next());) pieces.push(piece);
    return joinBytes(pieces);
  }

  toStream() {
    return new (host.loadGlobal("ReadableStream"))({
      type: "bytes",
      pull: async (/** @type {any} */ controller) => {
        const piece = await this.#next();
        if (piece) return controller.enqueue(piece);
        controller.close();
        controller.byobRequest?.respond(0);
      },
      cancel: (/** @type {unknown} */ reason) => this.#cancel(reason),
    });
  }
}
