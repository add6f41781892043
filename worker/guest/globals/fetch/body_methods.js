// `text`, `json` and the other members that Request and Response share.

import { utf8 } from "../text/codecs.js";
import { entriesOf, FormData } from "./form_data.js";
import { readMultipart } from "./multipart.js";

/** @import { Body } from "./body.js" */
/** @import { Headers } from "./headers.js" */
/** @typedef {{ body: Body | null, headers: Headers }} Message */

/** @param {Uint8Array} bytes */
const textOf = (bytes) => utf8.decode(bytes).replace(/^\ufeff/, "");

/**
 * https://fetch.spec.whatwg.org/#concept-header-extract-mime-type
 * @param {Headers} headers
 * @returns {any} a MIMEType of node:util, or undefined
 */
function mimeTypeOf(headers) {
  let last;
  let charset = null;
  for (const value of headers.get("content-type")?.match(/(?:"(?:\\.|[^"\\])*"?|[^",])+/g) ?? []) {
    let type;
    try {
      type = new (host.load("node:internal/mime").MIMEType)(value);
    } catch {
      continue;
    }
    if (type.essence === "*/*") continue;
    if (type.essence !== last?.essence) charset = type.params.get("charset");
    else if (charset !== null && !type.params.has("charset")) type.params.set("charset", charset);
    last = type;
  }
  return last;
}

/** @type {(bytes: Uint8Array, headers: Headers) => FormData} */
function formOf(bytes, headers) {
  const type = mimeTypeOf(headers);
  const form = new FormData();
  let entries;
  if (type?.essence === "multipart/form-data") {
    entries = readMultipart(bytes, type.params.get("boundary"));
  } else if (type?.essence === "application/x-www-form-urlencoded") {
    // The constructor drops one "?".
    entries = new (host.loadGlobal("URLSearchParams"))(`?${utf8.decode(bytes)}`);
  } else {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  for (const entry of entries) entriesOf(form).push(entry);
  return form;
}

/** @param {Body | null} body */
export function checkUsable(body) {
  if (body?.isUnusable) throw new TypeError("Body is unusable: Body has already been read");
}

/**
 * @param {Function} Class
 * @param {(instance: any) => Message} messageOf throws for anything but an instance
 */
export function defineBodyMembers(Class, messageOf) {
  /** @type {<T>(instance: unknown, convert: (bytes: Uint8Array, headers: Headers, isOwn: boolean) => T) => Promise<T>} */
  const consume = async (instance, convert) => {
    const { body, headers } = messageOf(instance);
    checkUsable(body);
    const content = body?.read() ?? new Uint8Array(0);
    return convert(await content, headers, content instanceof Promise);
  };
  const members = {
    get body() {
      return messageOf(this).body?.stream ?? null;
    },
    get bodyUsed() {
      return messageOf(this).body?.isUsed ?? false;
    },
    arrayBuffer() {
      return consume(this, (bytes, _, isOwn) => (isOwn ? bytes : bytes.slice()).buffer);
    },
    blob() {
      return consume(this, (bytes, headers) => new (host.loadGlobal("Blob"))([bytes], { type: mimeTypeOf(headers) }));
    },
    bytes() {
      return consume(this, (bytes, _, isOwn) => (isOwn ? bytes : bytes.slice()));
    },
    formData() {
      return consume(this, formOf);
    },
    json() {
      return consume(this, (bytes) => JSON.parse(textOf(bytes)));
    },
    text() {
      return consume(this, textOf);
    },
    textStream() {
      const { body } = messageOf(this);
      checkUsable(body);
      const bytes = body?.stream ?? host.loadGlobal("ReadableStream").from([]);
      return bytes.pipeThrough(new (host.loadGlobal("TextDecoderStream"))());
    },
  };
  Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(members));
}
