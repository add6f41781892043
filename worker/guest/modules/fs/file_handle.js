// What `fs.promises.open` gives.

import { codedError } from "../../globals/errors.js";
import { withPromise, withReadBuffer } from "./forms.js";

const fs = host.load("fs").default;
/** @type {new () => { emit(event: string): void }} */
const EventEmitter = host.load("node:events");

// Node's file streams call these two, to keep the collector from closing a handle. Here it closes none.
export const kRef = Symbol("kRef");
export const kUnref = Symbol("kUnref");

export class FileHandle extends EventEmitter {
  #fd;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
  }

  get fd() {
    return this.#fd;
  }

  async close() {
    if (this.#fd < 0) return;
    fs.closeSync(this.#fd);
    this.#fd = -1;
    this.emit("close");
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return fs.createReadStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return fs.createWriteStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  readLines(options) {
    return host.load("node:readline").createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream() {
    return host.load("node:stream").Readable.toWeb(this.createReadStream({ autoClose: false }));
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  [kRef]() {}
  [kUnref]() {}
}

/** @type {Record<string, (fd: number, ...values: any[]) => unknown>} */
const METHODS = {
  appendFile: fs.appendFileSync,
  chmod: fs.fchmodSync,
  chown: fs.fchownSync,
  datasync: fs.fdatasyncSync,
  read(fd, ...values) {
    const [buffer, ...range] = withReadBuffer(values);
    return { bytesRead: fs.readSync(fd, buffer, ...range), buffer };
  },
  readFile: fs.readFileSync,
  readv: (fd, buffers, position) => ({ bytesRead: fs.readvSync(fd, buffers, position), buffers }),
  stat: fs.fstatSync,
  sync: fs.fsyncSync,
  truncate: fs.ftruncateSync,
  utimes: fs.futimesSync,
  write: (fd, buffer, ...rest) => ({ bytesWritten: fs.writeSync(fd, buffer, ...rest), buffer }),
  writeFile: fs.writeFileSync,
  writev: (fd, buffers, position) => ({ bytesWritten: fs.writevSync(fd, buffers, position), buffers }),
};

for (const [name, operation] of Object.entries(METHODS)) {
  const perform = withPromise((fd, ...values) => {
    if (fd < 0) throw Object.assign(codedError(Error, "EBADF", "file closed"), { syscall: name });
    return operation(fd, ...values);
  });
  /** @type {(this: FileHandle, ...values: unknown[]) => unknown} */
  const value = function (...values) {
    return perform(this.fd, ...values);
  };
  Object.defineProperty(FileHandle.prototype, name, { value, writable: true, configurable: true });
}
