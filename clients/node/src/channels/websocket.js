"use strict";

/** @import { Remote } from "../daemon/remote.js" */

const { net, tls } = require("../builtins.js");
const { cannotReach, shown } = require("../daemon/remote.js");
const { Channel } = require("./channel.js");
const { FrameReader, Opcode, encodeFrame } = require("./frames.js");
const { Handshake } = require("./handshake.js");

const PIECE_BYTES = 256 * 1024;
const MAX_UNANSWERED_PINGS = 2;
const NORMAL_CLOSURE = Buffer.of(0x03, 0xe8);

/** @param {Remote} remote */
function connect({ url, ca }) {
  const host = url.hostname.replace(/^\[(.*)\]$/, "$1");
  if (url.protocol === "http:") return net().connect({ host, port: Number(url.port || 80) });
  return tls().connect({ host, port: Number(url.port || 443), ca, ...(!net().isIP(host) && { servername: host }) });
}

/**
 * Messages on a WebSocket. The global `WebSocket` cannot serve: Node 20 lacks it, it keeps an idle process alive, takes
 * no CA, sends no pings, and tells neither why it was refused nor what it has written.
 */
class WebSocketChannel extends Channel {
  /** @type {Handshake | undefined} until it is over */
  #handshake = new Handshake();
  #reader = new FrameReader((opcode, payload) => this.#onFrame(opcode, payload));
  #pingIntervalMs;
  #timer;
  #lastHeard = 0;
  #unansweredPings = 0;

  /**
   * @param {Remote} remote
   * @param {{ connectTimeoutMs: number, pingIntervalMs: number }} options
   */
  constructor(remote, { connectTimeoutMs, pingIntervalMs }) {
    const socket = connect(remote);
    super(socket, shown(remote.url), (fault) => cannotReach(remote, fault));
    this.#pingIntervalMs = pingIntervalMs;
    this.#timer = setTimeout(
      () => this.destroy(new Error(`no answer within ${connectTimeoutMs} ms`)),
      connectTimeoutMs,
    );
    socket.on("close", () => clearTimeout(this.#timer));
    // The token goes only to a peer whose certificate has been checked.
    socket.once(remote.url.protocol === "http:" ? "connect" : "secureConnect", () => {
      socket.setNoDelay(true);
      if (this.#handshake) this.enqueue([this.#handshake.request(remote.url, remote.token)]);
    });
  }

  /**
   * After a long silence, as when a serverless function was frozen, the daemon has probably hung up. A job with tools
   * that was written to find that out could not be sent again.
   * @override
   */
  get isUsable() {
    return super.isUsable && Date.now() - this.#lastHeard <= MAX_UNANSWERED_PINGS * this.#pingIntervalMs;
  }

  /**
   * @override
   * @param {string} text
   */
  frame(text) {
    const frame = encodeFrame(Opcode.text, text);
    const pieces = [];
    for (let at = 0; at < frame.length; at += PIECE_BYTES) pieces.push(frame.subarray(at, at + PIECE_BYTES));
    return pieces;
  }

  /**
   * @override
   * @param {Buffer} chunk
   */
  receive(chunk) {
    this.progressed();
    try {
      const frames = this.#handshake ? this.#handshake.read(chunk) : chunk;
      if (!frames) return;
      if (this.#handshake) this.#open();
      this.#reader.read(frames);
    } catch (fault) {
      super.destroy(/** @type {Error} */ (fault));
    }
  }

  /** @override */
  progressed() {
    this.#lastHeard = Date.now();
    this.#unansweredPings = 0;
  }

  /**
   * @override
   * @param {Error} [fault]
   */
  destroy(fault) {
    if (!this.#handshake) this.enqueue([encodeFrame(Opcode.close, NORMAL_CLOSURE)]);
    super.destroy(fault);
  }

  #open() {
    this.#handshake = undefined;
    clearTimeout(this.#timer);
    this.#timer = setInterval(() => this.#ping(), this.#pingIntervalMs).unref();
    this.opened();
  }

  // Pings are counted rather than timed, so that a process which was busy or frozen does not blame the daemon.
  #ping() {
    if (this.#unansweredPings++ < MAX_UNANSWERED_PINGS) this.enqueue([encodeFrame(Opcode.ping, "")]);
    else this.destroy(new Error("the daemon answers no pings"));
  }

  /**
   * @param {number} opcode
   * @param {Buffer} payload
   */
  #onFrame(opcode, payload) {
    if (this.isDestroyed) return;
    if (opcode === Opcode.text) {
      this.onMessage(payload);
    } else if (opcode === Opcode.ping) {
      this.enqueue([encodeFrame(Opcode.pong, payload)]);
    } else if (opcode === Opcode.close) {
      const reason = payload.toString("utf8", 2) || (payload.length >= 2 && `code ${payload.readUInt16BE()}`);
      this.destroy(new Error(`the daemon closed it${reason ? ` (${reason})` : ""}`));
    }
  }
}

exports.WebSocketChannel = WebSocketChannel;
