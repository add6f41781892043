// multipart/form-data: RFC 7578, with names escaped as the HTML standard has it.

import { latin1, utf8 } from "../text/codecs.js";

/** @import { Entry } from "./form_data.js" */

/** @param {string} text */
const withCrlf = (text) => text.replace(/\r\n?|\n/g, "\r\n");
/** @param {string} name */
const escaped = (name) => name.replace(/["\n\r]/g, encodeURIComponent);
/** @param {string} name */
const unescaped = (name) => name.replace(/%(?:22|0A|0D)/gi, decodeURIComponent);

/**
 * @param {Entry[]} entries
 * @returns {[blob: unknown, type: string]}
 */
export function writeMultipart(entries) {
  const random = new Uint8Array(12);
  host.fillRandom(random);
  const boundary = `----formdata-${random.toHex()}`;
  const parts = entries.flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${escaped(withCrlf(name))}"`;
    if (typeof value === "string") return `${head}\r\n\r\n${withCrlf(value)}\r\n`;
    const type = value.type || "application/octet-stream";
    return [`${head}; filename="${escaped(value.name)}"\r\nContent-Type: ${type}\r\n\r\n`, value, "\r\n"];
  });
  return [
    new (host.loadGlobal("Blob"))([...parts, `--${boundary}--\r\n`]),
    `multipart/form-data; boundary=${boundary}`,
  ];
}

/** @param {string} reason */
const malformed = (reason) => new TypeError(`Failed to parse body as FormData: ${reason}.`);

/** @param {string} head a part's header lines */
function fieldsOf(head) {
  const lines = head.split("\r\n").filter(Boolean);
  return new Map(
    lines.map((line) => {
      const colon = line.indexOf(":");
      if (colon <= 0) throw malformed("a part has a header without a name");
      return [line.slice(0, colon).trim().toLowerCase(), line.slice(colon + 1).trim()];
    }),
  );
}

/** @param {string} disposition */
function parametersOf(disposition) {
  const matches = disposition.matchAll(/;[\t ]*([\w*-]+)=(?:"([^"]*)"|([^;\s]*))/g);
  return new Map(Array.from(matches, ([, name, quoted, bare]) => [name.toLowerCase(), unescaped(quoted ?? bare)]));
}

/** @type {(head: string, content: Uint8Array) => Entry} */
function readPart(head, content) {
  const fields = fieldsOf(head);
  const disposition = fields.get("content-disposition") ?? "";
  const parameters = parametersOf(disposition);
  const name = parameters.get("name");
  if (!/^form-data\b/i.test(disposition) || name === undefined) throw malformed("a part has no name");
  const isBase64 = fields.get("content-transfer-encoding")?.toLowerCase() === "base64";
  const bytes = isBase64 ? Uint8Array.fromBase64(latin1.decode(content)) : content;
  // RFC 8187's form, which some libraries write.
  const extended = /^utf-8'[^']*'(.*)/i.exec(parameters.get("filename*") ?? "")?.[1];
  const fileName = extended === undefined ? parameters.get("filename") : decodeURIComponent(extended);
  if (fileName === undefined) return [name, utf8.decode(bytes)];
  return [name, new (host.loadGlobal("File"))([bytes], fileName, { type: fields.get("content-type") ?? "text/plain" })];
}

/** @type {(bytes: Uint8Array, boundary: string | null) => Entry[]} */
export function readMultipart(bytes, boundary) {
  if (!boundary) throw malformed("the Content-Type has no boundary");
  // One character for each byte, so that offsets hold for both.
  const text = latin1.decode(bytes);
  const delimiter = `\r\n--${boundary}`;
  const first = text.startsWith(`--${boundary}`) ? -2 : text.indexOf(delimiter);
  if (first === -1) throw malformed("the boundary is not in the body");
  const entries = [];
  let start = first + delimiter.length;
  while (!text.startsWith("--", start)) {
    while (text[start] === " " || text[start] === "\t") start++;
    const headEnd = text.startsWith("\r\n", start) ? text.indexOf("\r\n\r\n", start) : -1;
    const end = headEnd < 0 ? -1 : text.indexOf(delimiter, headEnd + 2);
    if (end < 0) throw malformed("a part has no end");
    entries.push(readPart(utf8.decode(bytes.subarray(start, headEnd)), bytes.subarray(headEnd + 4, end)));
    start = end + delimiter.length;
  }
  return entries;
}
