"use strict";

/** @import { Socket } from "node:net" */

/**
 * `mayHaveArrived` is false for as long as it is certain that the peer has not got the whole message.
 * @typedef {{ pieces: (string | Buffer)[], mayHaveArrived: boolean }} Outgoing
 */

/**
 * Carries messages over a socket, and knows which of those it wrote may have arrived. A subclass connects the socket,
 * and frames the messages.
 */
class Channel {
  #socket;
  /** @type {Set<Outgoing>} in order */
  #queue = new Set();
  /** @type {Outgoing | undefined} */
  #writing;
  #hasWriteFailed = false;
  /** @type {Error | undefined} */
  #fault;
  /** @type {(message: Buffer) => void} */
  onMessage = () => {};
  /** @type {(cause: string) => void} */
  onClose = () => {};
  /** For the subclass to call once messages can be sent. */
  opened = () => {};

  /**
   * @param {Socket} socket
   * @param {string} address for messages, so without a secret
   * @param {(fault: NodeJS.ErrnoException) => Error} explain why it did not open
   */
  constructor(socket, address, explain) {
    this.#socket = socket;
    this.address = address;
    this.#surviveFailedWrites();
    socket.on("data", (/** @type {Buffer} */ chunk) => this.receive(chunk));
    socket.on("end", () => socket.destroy());
    socket.on("error", (error) => (this.#fault ??= error));
    /** @type {Promise<void>} */
    this.ready = new Promise((resolve, reject) => {
      this.opened = () => {
        socket.unref();
        resolve();
      };
      socket.on("close", () => {
        const fault = this.#fault ?? new Error("the daemon closed it");
        reject(explain(fault));
        this.onClose(fault.message);
      });
    });
  }

  get isDestroyed() {
    return this.#socket.destroyed;
  }

  get isUsable() {
    return this.#isWritable;
  }

  get #isWritable() {
    return !this.#hasWriteFailed && !this.#socket.destroyed;
  }

  /**
   * @abstract
   * @param {string} _text
   * @returns {Outgoing["pieces"]} of which the peer acts on none until it has the last
   */
  frame(_text) {
    throw new Error("not implemented");
  }

  /**
   * @abstract
   * @param {Buffer} _chunk
   */
  receive(_chunk) {}

  /** Called when a piece of a long message has been written, which takes a peer that reads. */
  progressed() {}

  /** @param {string} text a JSON object */
  send(text) {
    return this.enqueue(this.frame(text));
  }

  /**
   * @param {Outgoing["pieces"]} pieces
   * @returns {Outgoing}
   */
  enqueue(pieces) {
    const message = { pieces, mayHaveArrived: false };
    this.#queue.add(message);
    this.#writeNext();
    return message;
  }

  /**
   * @param {Outgoing} message
   * @returns {boolean} whether it was still waiting for its turn, and now never goes
   */
  withdraw(message) {
    return this.#queue.delete(message);
  }

  /** @param {boolean} isNeeded whether to keep the process alive */
  hold(isNeeded) {
    if (isNeeded) this.#socket.ref();
    else this.#socket.unref();
  }

  /** @param {Error} [fault] */
  destroy(fault) {
    this.#fault ??= fault;
    this.#socket.destroy();
  }

  // One at a time: Node would join those that wait into one write, and fail them all if only the last was cut off.
  #writeNext() {
    if (this.#writing || !this.#isWritable) return;
    const [message] = this.#queue;
    if (!message) return;
    this.#queue.delete(message);
    this.#writing = message;
    this.#writePiece(message);
  }

  /** @param {Outgoing} message */
  #writePiece(message) {
    const piece = /** @type {string | Buffer} */ (message.pieces.shift());
    const isLast = message.pieces.length === 0;
    // Before the write, since Node 20 reports success for one that the socket's end cut off.
    message.mayHaveArrived = isLast;
    this.#socket.write(piece, () => {
      if (isLast) {
        this.#writing = undefined;
        this.#writeNext();
      } else if (this.#isWritable) {
        this.progressed();
        this.#writePiece(message);
      }
    });
  }

  /**
   * Keeps a failed write from destroying the socket. A daemon that has stopped reading has sent its last answers, or
   * its reason, and those must still be read.
   */
  #surviveFailedWrites() {
    const write = this.#socket._write.bind(this.#socket);
    this.#socket._write = (chunk, encoding, done) =>
      write(chunk, encoding, (/** @type {NodeJS.ErrnoException | null | undefined} */ error) => {
        if (error) {
          this.#hasWriteFailed = true;
          // After any other failure the bytes may have left, and the peer may never close.
          if (error.code !== "EPIPE" && error.code !== "ECONNRESET") this.destroy(error);
          else if (this.#writing) this.#writing.mayHaveArrived = false;
        }
        done();
      });
  }
}

exports.Channel = Channel;
