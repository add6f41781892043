// Every encoding of the WHATWG standard. The tables make this the largest of the globals' bundles.

export { normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
