import { setImmediate } from "../../globals/timers.js";
import { withLazyMembers } from "../lazy_members.js";
import { withTheRestUnavailable } from "../unavailable.js";
import { absolute } from "./calls.js";
import { constants, descriptorOperations } from "./descriptors.js";
import { Dir, Dirent, Stats } from "./entries.js";
import { withCallback, withPromise, withReadBuffer } from "./forms.js";
import { exists, operations } from "./operations.js";

/** @import { Operation } from "./forms.js" */

const { defineProperty } = Object;
const { customPromisifyArgs, promisify } = host.load("node:internal/util");

const streams = () => host.load("node:internal/fs/streams");
/** @type {Operation} */
const newGlob = (pattern, options) => new (host.load("node:internal/fs/glob").Glob)(pattern, options);
/** @type {Operation} */
const globSync = (pattern, options) => newGlob(pattern, options).globSync();

/** @type {Operation} */
async function writeEach(path, parts, options, flag) {
  const fd = descriptorOperations.open(path, options?.flag ?? flag);
  try {
    for await (const part of parts) operations.writeFile(fd, part, options);
  } finally {
    descriptorOperations.close(fd);
  }
}

/**
 * @param {unknown} prefix
 * @param {symbol} dispose
 * @param {(operation: Operation) => Operation} inForm
 */
function disposableFolder(prefix, dispose, inForm) {
  const path = operations.mkdtemp(prefix);
  const whole = absolute(path);
  const remove = inForm(() => operations.rm(whole, { recursive: true, force: true }));
  return { path, remove, [dispose]: remove };
}

/** @type {Record<string, any>} */
const promises = {
  constants,
  /** @type {Operation} */
  glob: (pattern, options) => newGlob(pattern, options).glob(),
  mkdtempDisposable: withPromise((prefix) => disposableFolder(prefix, Symbol.asyncDispose, withPromise)),
  open: withPromise((path, flags) => new (host.load("fileHandle").FileHandle)(descriptorOperations.open(path, flags))),
};

/** @type {Record<string, any>} */
const fs = {
  constants,
  /** @type {Operation} */
  createReadStream: (path, options) => new (streams().ReadStream)(path, options),
  /** @type {Operation} */
  createWriteStream: (path, options) => new (streams().WriteStream)(path, options),
  Dir,
  Dirent,
  /** @type {Operation} */
  exists: (path, callback) =>
    withCallback(exists)(path, callback && ((/** @type {unknown[]} */ ...results) => callback(results[1]))),
  existsSync: exists,
  /** @type {Operation} */
  mkdtempDisposableSync: (prefix) => disposableFolder(prefix, Symbol.dispose, (operation) => operation),
  openAsBlob: withPromise((path, options) => new (host.loadGlobal("Blob"))([operations.readFile(path)], options)),
  promises,
  Stats,
};
withLazyMembers(fs, { ReadStream: () => streams().ReadStream, WriteStream: () => streams().WriteStream });
defineProperty(fs.exists, promisify.custom, { value: withPromise(exists) });

for (const [name, operation] of Object.entries({ ...operations, ...descriptorOperations, glob: globSync })) {
  fs[name] = withCallback(operation);
  fs[`${name}Sync`] = operation;
  if (name in operations) promises[name] = withPromise(operation);
}

// These also take an iterable of parts, such as a stream.
for (const [name, flag] of Object.entries({ appendFile: "a", writeFile: "w" })) {
  const writeWhole = promises[name];
  /** @type {Operation} */
  promises[name] = (path, data, options) =>
    typeof data === "object" && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator])
      ? writeEach(path, data, options, flag)
      : writeWhole(path, data, options);
}

for (const [name, fields] of Object.entries({
  read: ["bytesRead", "buffer"],
  readv: ["bytesRead", "buffers"],
  write: ["bytesWritten", "buffer"],
  writev: ["bytesWritten", "buffers"],
})) {
  // A job that has its value waits for completions, so that write streams are flushed. It must not read on meanwhile.
  const defer = name.startsWith("read") ? setImmediate : undefined;
  const form = withCallback(descriptorOperations[name], { defer, results: (count, values) => [count, values[1]] });
  /** @type {Operation} */
  const read = (fd, ...rest) => form(fd, ...withReadBuffer(rest.slice(0, -1)), rest.at(-1));
  fs[name] = defineProperty(name === "read" ? read : form, customPromisifyArgs, { value: fields });
}

const { close } = fs;
/** @type {Operation} */
fs.close = (fd, callback) => (callback === undefined ? descriptorOperations.close(fd) : close(fd, callback));
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;

withTheRestUnavailable("fs/promises", promises);
export default withTheRestUnavailable("fs", fs);
