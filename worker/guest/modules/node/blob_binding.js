// What holds the bytes of Node's Blob.

import { joinBytes } from "../../globals/types.js";

/** Blobs share their parts, which never change. */
class Content {
  /** @param {Uint8Array[]} parts */
  constructor(parts) {
    this.parts = parts.filter((part) => part.length > 0);
  }

  /** @type {(start: number, end: number) => Content} */
  slice(start, end) {
    let offset = 0;
    const within = this.parts.map((part) => {
      const piece = part.subarray(Math.max(start - offset, 0), Math.max(end - offset, 0));
      offset += part.length;
      return piece;
    });
    return new Content(within);
  }

  getReader() {
    const [ENDED, MORE] = [0, 1];
    const parts = this.parts.values();
    return {
      /** @param {(status: number, buffer?: ArrayBuffer) => void} take */
      pull(take) {
        const { done, value } = parts.next();
        take(done ? ENDED : MORE, value?.slice().buffer);
      },
      setWakeup() {},
    };
  }
}

/** @param {(Uint8Array | Content)[]} sources */
export const createBlob = (sources) =>
  new Content(sources.flatMap((source) => (source instanceof Content ? source.parts : source)));

/** @param {ArrayBuffer[]} buffers which the reader has copied */
export const concat = (buffers) =>
  buffers.length === 1 ? buffers[0] : joinBytes(buffers.map((buffer) => new Uint8Array(buffer))).buffer;
