"use strict";

// The HTTP exchange that opens a WebSocket. It is not left to `node:http`, whose client cannot upgrade under Bun.

const { crypto } = require("../builtins.js");

const ACCEPT_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const END_OF_HEAD = "\r\n\r\n";
const MAX_RESPONSE_BYTES = 64 * 1024;

/**
 * The daemon's own refusals say why.
 * @param {Buffer} body
 */
function reasonIn(body) {
  try {
    const { message } = JSON.parse(body.toString()).error;
    return typeof message === "string" ? `: ${message.replace(/\.$/, "")}` : "";
  } catch {
    return "";
  }
}

/** @param {string} message */
const notWebSocket = (message) => Object.assign(new Error(message), { code: "NOT_WEBSOCKET" });

class Handshake {
  #key = crypto().randomBytes(16).toString("base64");
  #response = Buffer.alloc(0);

  /**
   * @param {URL} url
   * @param {string | undefined} token
   */
  request(url, token) {
    const lines = [
      `GET ${url.pathname}${url.search} HTTP/1.1`,
      `Host: ${url.host}`,
      "Connection: Upgrade",
      "Upgrade: websocket",
      "Sec-WebSocket-Version: 13",
      `Sec-WebSocket-Key: ${this.#key}`,
      ...(token ? [`Authorization: Bearer ${token}`] : []),
    ];
    return lines.join("\r\n") + END_OF_HEAD;
  }

  /**
   * @param {Buffer} chunk
   * @returns {Buffer | undefined} once the server has agreed, what it sent after that
   * @throws an error whose `code` is the HTTP status, where the server refuses
   */
  read(chunk) {
    const response = (this.#response = Buffer.concat([this.#response, chunk]));
    if (!"HTTP/1.".startsWith(response.toString("latin1", 0, 7))) throw notWebSocket("the answer is not HTTP");
    const end = response.indexOf(END_OF_HEAD);
    if (end < 0) {
      if (response.length > MAX_RESPONSE_BYTES) throw notWebSocket("the answer's headers are too long");
      return undefined;
    }
    const head = response.toString("latin1", 0, end);
    const rest = response.subarray(end + END_OF_HEAD.length);
    const header = (/** @type {string} */ name) => head.match(new RegExp(`^${name}:(.*)$`, "im"))?.[1].trim();

    const status = Number(head.match(/^\S+ (\d{3})/)?.[1]);
    if (status !== 101) {
      if (rest.length < Math.min(Number(header("content-length")), MAX_RESPONSE_BYTES)) return undefined;
      throw Object.assign(new Error(`HTTP status ${status}${reasonIn(rest)}`), { code: String(status) });
    }
    const expected = crypto().createHash("sha1").update(`${this.#key}${ACCEPT_SUFFIX}`).digest("base64");
    if (header("sec-websocket-accept") !== expected) throw notWebSocket("the answer does not open a WebSocket");
    return rest;
  }
}

exports.Handshake = Handshake;
