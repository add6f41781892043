/** As much of Blob as it takes to get a document out of one. As a job's value it is bytes. */
export class Blob {
  #bytes;

  /**
   * @param {(ArrayBuffer | Uint8Array)[]} parts
   * @param {{ type?: string }} options
   */
  constructor(parts = [], { type = "" } = {}) {
    this.#bytes = new Uint8Array(Buffer.concat(parts.map((part) => new Uint8Array(part))));
    this.size = this.#bytes.length;
    this.type = type;
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }

  async bytes() {
    return this.#bytes.slice();
  }

  toJSON() {
    return this.#bytes;
  }
}
