// Content-Encoding, undone as the script reads.

/** @typedef {AsyncGenerator<Uint8Array, void>} Pieces */

/** Each layer takes memory of its own. */
const MOST_CODINGS = 5;

export const ACCEPTED_CODINGS = "gzip, deflate, br, zstd";

/**
 * As in browsers, a body that ends early gives what it has.
 * @param {string} coding
 * @param {Uint8Array} start
 */
function decoderFor(coding, start) {
  const zlib = host.load("nodeLibrary").requireFromNode("zlib");
  const { BROTLI_OPERATION_FLUSH, Z_SYNC_FLUSH, ZSTD_e_flush } = zlib.constants;
  const options = (/** @type {number} */ finishFlush) => ({ chunkSize: 65536, finishFlush });
  if (coding === "br") return zlib.createBrotliDecompress(options(BROTLI_OPERATION_FLUSH));
  if (coding === "zstd") return zlib.createZstdDecompress(options(ZSTD_e_flush));
  if (coding !== "deflate") return zlib.createGunzip(options(Z_SYNC_FLUSH));
  // Some servers leave zlib's header out.
  return ((start[0] & 0x0f) === 8 ? zlib.createInflate : zlib.createInflateRaw)(options(Z_SYNC_FLUSH));
}

/** @type {(start: Uint8Array, rest: Pieces) => Pieces} */
async function* joined(start, rest) {
  yield start;
  yield* rest;
}

/** @type {(source: Pieces, coding: string) => Pieces} */
async function* undone(source, coding) {
  const { value: start } = await source.next();
  if (!start) return;
  const decoder = decoderFor(coding, start);
  // A failure of the source destroys the decoder, and is thrown below.
  host
    .load("nodeLibrary")
    .requireFromNode("stream")
    .pipeline(joined(start, source), decoder, () => {});
  // Its chunks share a buffer.
  for await (const chunk of decoder) yield new Uint8Array(chunk);
}

/**
 * A body with a coding that is unknown stays as it came.
 * @param {Pieces} source
 * @param {string | null} header
 * @returns {Pieces}
 */
export function decoded(source, header) {
  const codings = (header?.toLowerCase().match(/[^\s,]+/g) ?? []).filter((coding) => coding !== "identity");
  if (codings.length > MOST_CODINGS) throw new Error(`The response has more than ${MOST_CODINGS} content encodings.`);
  return codings.every((coding) => /^(?:br|deflate|(?:x-)?gzip|zstd)$/.test(coding))
    ? codings.reduceRight(undone, source)
    : source;
}
