// What `fetch` does without a server: `data:` URLs, and the check of `integrity`.

import { latin1 } from "../text/codecs.js";

/**
 * https://fetch.spec.whatwg.org/#data-url-processor
 * @param {string} url without a fragment
 * @returns {[bytes: Uint8Array, type: string]}
 */
export function readDataUrl(url) {
  const parts = /^data: *([^,]*?)(; *base64)? *,(.*)$/is.exec(url);
  if (!parts) throw new Error("failed to fetch the data URL");
  const [, written, isBase64, content] = parts;
  const binary = content.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  const bytes = latin1.encode(isBase64 ? host.loadGlobal("atob")(binary) : binary);
  try {
    const { MIMEType } = host.load("node:internal/mime");
    return [bytes, `${new MIMEType(written.startsWith(";") ? `text/plain${written}` : written)}`];
  } catch {
    return [bytes, "text/plain;charset=US-ASCII"];
  }
}

/**
 * https://w3c.github.io/webappsec-subresource-integrity/#does-response-match-metadatalist
 * @param {Uint8Array} bytes
 * @param {string} integrity
 */
export function checkIntegrity(bytes, integrity) {
  const entries = [...integrity.matchAll(/(?<!\S)sha(256|384|512)-([^\s?=]*)/gi)];
  if (entries.length === 0) return;
  const bits = Math.max(...entries.map((entry) => Number(entry[1])));
  const digest = host.load("crypto").default.hash(`sha${bits}`, bytes, "base64url");
  if (!entries.some((entry) => entry[2].replaceAll("+", "-").replaceAll("/", "_") === digest)) {
    throw new Error("integrity mismatch");
  }
}
