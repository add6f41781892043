// A WebSocket client that does only what it is told, so that a test can fall silent, stall or break the protocol.

import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";

export const OPCODES = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

export function frame(opcode, payload = "", { isFinal = true, isMasked = true } = {}) {
  const bytes = Buffer.from(payload);
  const length = Buffer.alloc(bytes.length < 126 ? 1 : bytes.length < 65536 ? 3 : 9);
  if (length.length === 3) length.writeUInt16BE(bytes.length, 1);
  if (length.length === 9) length.writeUInt32BE(bytes.length, 5);
  length[0] = (isMasked ? 128 : 0) | ({ 3: 126, 9: 127 }[length.length] ?? bytes.length);
  // A mask of zeros leaves the payload as it is.
  return Buffer.concat([Buffer.of((isFinal ? 128 : 0) | opcode), length, Buffer.alloc(isMasked ? 4 : 0), bytes]);
}

export const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });

class Peer extends EventEmitter {
  answersPings = true;
  pings = 0;
  /** Those that are no answer to `call`. */
  messages = [];
  #unread = Buffer.alloc(0);
  #fragments = [];
  #lastId = 0;

  constructor(socket, head) {
    super();
    this.socket = socket;
    /** Gives the close frame's code and reason, or nothing if there was none. */
    this.closed = new Promise((resolve) => {
      this.once("closeFrame", resolve);
      socket.on("close", () => resolve()).on("error", () => {});
    });
    socket.on("data", (bytes) => this.#read(bytes)).on("end", () => socket.end());
    this.#read(head);
  }

  send(text) {
    this.socket.write(frame(OPCODES.text, text));
  }

  /** The result, or `{ error }`, or nothing if the connection closed first. */
  async call(method, params) {
    const id = `call ${++this.#lastId}`;
    this.send(request(id, method, params));
    const [message] = await Promise.race([once(this, id), this.closed.then(() => [])]);
    return message && (message.result ?? { error: message.error });
  }

  async next() {
    if (this.messages.length === 0) await once(this, "message");
    return this.messages.shift();
  }

  #read(bytes) {
    let unread = Buffer.concat([this.#unread, bytes]);
    while (unread.length >= 2) {
      const start = { 126: 4, 127: 10 }[unread[1]] ?? 2;
      if (unread.length < start) break;
      const end = start + (start === 2 ? unread[1] : start === 4 ? unread.readUInt16BE(2) : unread.readUInt32BE(6));
      if (unread.length < end) break;
      this.#handle(unread[0] & 15, unread[0] >= 128, unread.subarray(start, end));
      unread = unread.subarray(end);
    }
    this.#unread = unread;
  }

  #handle(opcode, isFinal, payload) {
    if (opcode === OPCODES.close) {
      this.emit("closeFrame", {
        code: payload.length > 0 ? payload.readUInt16BE() : 0,
        reason: `${payload.subarray(2)}`,
      });
    } else if (opcode === OPCODES.ping) {
      this.pings++;
      if (this.answersPings) this.socket.write(frame(OPCODES.pong, payload));
    } else if (opcode === OPCODES.pong) {
      this.emit("pong", `${payload}`);
    } else if (this.#fragments.push(payload) && isFinal) {
      const message = JSON.parse(Buffer.concat(this.#fragments.splice(0)));
      if (!this.emit(`${message.id}`, message)) this.emit("message", this.messages.push(message));
    }
  }
}

/** Gives a `peer` and the answer's `headers`; or, for a refusal, its `status` and `error`. */
export function upgrade(url, headers, { path = "/v1/rpc", ...options } = {}) {
  const usual = {
    connection: "Upgrade",
    upgrade: "websocket",
    "sec-websocket-version": "13",
    "sec-websocket-key": randomBytes(16).toString("base64"),
  };
  return new Promise((resolve, reject) => {
    (url.startsWith("https") ? https : http)
      .get(url + path, { agent: false, headers: { ...usual, ...headers }, ...options })
      .on("upgrade", (answer, socket, head) =>
        resolve({ peer: new Peer(socket.unref(), head), headers: answer.headers }),
      )
      .on("response", async (answer) => resolve({ status: answer.statusCode, ...(await json(answer)) }))
      .on("error", reject);
  });
}
