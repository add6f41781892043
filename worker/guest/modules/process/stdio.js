// The standard streams. Output goes to the log, and input is the job's `data`.

import * as Level from "tables:EntryLevel";
import { lifecycle } from "../../globals/lifecycle.js";
import { utf8 } from "../../globals/text/codecs.js";
import { bytesOf } from "../../globals/types.js";
import { requireFromNode } from "../node/library.js";

/** By descriptor. */
const LEVELS = [NaN, Level.log, Level.error];
const LONGEST_HELD = 64 * 1024;

const { stringify } = JSON;
const { log } = host;

/** The start of a line, which waits for its end so that a line is one entry. */
let held = "";
let heldLevel = 0;

function flush() {
  if (held) log(heldLevel, held);
  held = "";
}

lifecycle.flush = flush;

// Whatever else logs must complete that line, or come after it.
host.log = (level, message, kind) => {
  if (level !== heldLevel) flush();
  const entry = held + message;
  held = "";
  return log(level, entry, kind);
};

/** @type {Record<number, { write(bytes: Uint8Array): string }>} */
const decoders = Object.create(null);

/**
 * @param {number} fd 1 or 2
 * @param {string | Uint8Array} chunk
 */
export function writeOutput(fd, chunk) {
  const decoder = () => (decoders[fd] ??= new (requireFromNode("string_decoder").StringDecoder)());
  const text = typeof chunk === "string" ? chunk : decoder().write(chunk);
  const end = text.lastIndexOf("\n");
  if (end >= 0) host.log(LEVELS[fd], text.slice(0, end));
  if (heldLevel !== LEVELS[fd]) flush();
  heldLevel = LEVELS[fd];
  held += text.slice(end + 1);
  if (held.length > LONGEST_HELD) flush();
}

/** @returns {Uint8Array} what is still unread. Text and bytes are as they came, and anything else is JSON. */
function unreadInput() {
  const { input } = lifecycle;
  return bytesOf(input) ?? utf8.encode(typeof input === "string" ? input : (stringify(input) ?? ""));
}

/**
 * @param {Uint8Array} target
 * @returns {number} of bytes
 */
export function readInput(target) {
  const unread = unreadInput();
  const part = unread.subarray(0, target.length);
  target.set(part);
  lifecycle.input = unread.subarray(part.length);
  return part.length;
}

/** @param {number} fd 1 or 2 */
export function outputStream(fd) {
  const { Writable } = requireFromNode("stream");
  const stream = new Writable({
    decodeStrings: false,
    /** @type {(chunk: string | Uint8Array, encoding: string, done: () => void) => void} */
    write(chunk, encoding, done) {
      const isPlain = typeof chunk !== "string" || /^utf-?8$/i.test(encoding);
      writeOutput(fd, isPlain ? chunk : requireFromNode("buffer").Buffer.from(chunk, encoding));
      done();
    },
    // As in Node, it can be written to after a pipeline has ended it.
    /** @type {(this: any, error: unknown, done: (error: unknown) => void) => void} */
    destroy(error, done) {
      done(error);
      this._undestroy();
    },
  });
  return Object.assign(stream, { fd, _isStdio: true });
}

export const inputStream = () => host.load("fs").default.createReadStream(undefined, { fd: 0, autoClose: false });
