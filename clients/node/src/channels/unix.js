"use strict";

const { net } = require("../builtins.js");
const { cannotConnect, fitsSocketAddress } = require("../daemon/discovery.js");
const { Channel } = require("./channel.js");

const LINE_FEED = 0x0a;
const LONG_LINE = 64 * 1024;

/** One message a line, on a Unix socket. */
class UnixChannel extends Channel {
  /** @type {Buffer[]} the line so far, which is decoded only when whole: once, and with no character cut in two */
  #pieces = [];

  /** @param {string} path */
  constructor(path) {
    const socket = new (net().Socket)();
    super(socket, path, (fault) => cannotConnect(path, fault));
    if (fitsSocketAddress(path)) socket.connect({ path }, this.opened);
    else this.destroy(Object.assign(new Error(), { code: "ENAMETOOLONG" }));
  }

  /**
   * The daemon runs a last line that has no line feed, but never JSON that lacks its last brace.
   * @override
   * @param {string} text
   */
  frame(text) {
    return text.length <= LONG_LINE ? [`${text}\n`] : [text.slice(0, -1), `${text.slice(-1)}\n`];
  }

  /**
   * @override
   * @param {Buffer} chunk
   */
  receive(chunk) {
    let start = 0;
    for (let end; !this.isDestroyed && (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      const last = chunk.subarray(start, end);
      this.onMessage(this.#pieces.length ? Buffer.concat([...this.#pieces.splice(0), last]) : last);
    }
    if (start < chunk.length) this.#pieces.push(chunk.subarray(start));
  }
}

exports.UnixChannel = UnixChannel;
