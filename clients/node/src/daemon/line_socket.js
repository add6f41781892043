"use strict";

const { Socket } = require("node:net");

const LINE_FEED = 0x0a;
const LONG_LINE = 64 * 1024;

/**
 * `mayHaveArrived` is false for as long as it is certain that the peer has not got the whole line.
 * @typedef {{ text: string, mayHaveArrived: boolean }} OutgoingLine
 */

/** A socket that emits `line` for each line that it reads, and knows which of those it wrote may have arrived. */
class LineSocket extends Socket {
  /** @type {Buffer[]} the line so far, which is decoded only when whole: once, and with no character cut in two */
  #pieces = [];
  /** @type {Set<OutgoingLine>} in order */
  #queue = new Set();
  /** @type {OutgoingLine | undefined} */
  #writing;
  #hasWriteFailed = false;

  constructor() {
    super();
    this.on("data", (/** @type {Buffer} */ chunk) => this.#take(chunk));
    this.on("end", () => this.destroy());
  }

  get takesLines() {
    return !this.#hasWriteFailed && !this.destroyed;
  }

  /**
   * @param {string} text a JSON object
   * @returns {OutgoingLine}
   */
  send(text) {
    const line = { text, mayHaveArrived: false };
    this.#queue.add(line);
    this.#writeNext();
    return line;
  }

  /**
   * @param {OutgoingLine} line
   * @returns {boolean} whether it was still waiting for its turn, and now never goes
   */
  withdraw(line) {
    return this.#queue.delete(line);
  }

  // One line at a time: Node would join those that wait into one write, and fail them all if only the last was cut off.
  #writeNext() {
    if (this.#writing || !this.takesLines) return;
    const [line] = this.#queue;
    if (!line) return;
    this.#queue.delete(line);
    this.#writing = line;
    if (line.text.length <= LONG_LINE) return this.#writeEnd(line, line.text);
    // Node 20 reports success for a write that the socket's end cut off, but JSON that lacks its last brace never runs.
    this.write(line.text.slice(0, -1), () => this.takesLines && this.#writeEnd(line, line.text.slice(-1)));
  }

  /**
   * @param {OutgoingLine} line
   * @param {string} rest
   */
  #writeEnd(line, rest) {
    line.mayHaveArrived = true;
    this.write(`${rest}\n`, () => {
      this.#writing = undefined;
      this.#writeNext();
    });
  }

  /**
   * Keeps a failed write from destroying the socket. A daemon that has stopped reading has sent its last answers, or
   * its reason, and those must still be read.
   * @override
   * @param {unknown} chunk
   * @param {BufferEncoding} encoding
   * @param {() => void} done
   */
  _write(chunk, encoding, done) {
    super._write(chunk, encoding, (error) => {
      if (error && this.#writing) {
        this.#writing.mayHaveArrived = false;
        this.#hasWriteFailed = true;
        // After any other failure the peer may never close.
        const { code } = /** @type {NodeJS.ErrnoException} */ (error);
        if (code !== "EPIPE" && code !== "ECONNRESET") this.destroy(error);
      }
      done();
    });
  }

  /** @param {Buffer} chunk */
  #take(chunk) {
    let start = 0;
    for (let end; !this.destroyed && (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      const last = chunk.subarray(start, end);
      this.emit("line", this.#pieces.length ? Buffer.concat([...this.#pieces.splice(0), last]) : last);
    }
    if (start < chunk.length) this.#pieces.push(chunk.subarray(start));
  }
}

exports.LineSocket = LineSocket;
