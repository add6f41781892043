// What `stat` and `readdir` give.

/** @typedef {"file" | "directory" | "symlink" | "other"} EntryType */

class Entry {
  #type;

  /** @param {EntryType} type */
  constructor(type) {
    this.#type = type;
  }

  isFile() {
    return this.#type === "file";
  }

  isDirectory() {
    return this.#type === "directory";
  }

  isSymbolicLink() {
    return this.#type === "symlink";
  }
}

// A workspace's other entries cannot be opened, and the supervisor does not tell them apart.
for (const name of ["isBlockDevice", "isCharacterDevice", "isFIFO", "isSocket"]) {
  Object.defineProperty(Entry.prototype, name, { value: () => false, writable: true, configurable: true });
}

export class Dirent extends Entry {
  /**
   * @param {{ name: string, type: EntryType }} entry
   * @param {string} parentPath
   */
  constructor({ name, type }, parentPath) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
  }
}

/** The user and the group of every entry, and never the host's. */
export const OWNER = 1000;

export class Stats extends Entry {
  /** @param {{ type: EntryType } & Record<"ino" | "mode" | "nlink" | "size" | `${"a" | "m" | "c" | "birth"}timeMs`, number>} status */
  constructor({ type, ...figures }) {
    super(type);
    const dateOf = (/** @type {number} */ milliseconds) => new Date(Math.round(milliseconds));
    Object.assign(
      this,
      { dev: 1, uid: OWNER, gid: OWNER, rdev: 0, blksize: 4096, blocks: Math.ceil(figures.size / 512) },
      figures,
    );
    this.atime = dateOf(figures.atimeMs);
    this.mtime = dateOf(figures.mtimeMs);
    this.ctime = dateOf(figures.ctimeMs);
    this.birthtime = dateOf(figures.birthtimeMs);
  }
}

/**
 * @param {any} status as the supervisor gives it
 * @param {{ bigint?: boolean }} [options]
 */
export function toStats(status, options) {
  /** @type {any} */
  const stats = new Stats(status);
  for (const [name, value] of options?.bigint ? Object.entries(stats) : []) {
    if (typeof value !== "number") continue;
    stats[name] = BigInt(Math.floor(value));
    if (name.endsWith("Ms")) stats[name.replace("Ms", "Ns")] = BigInt(Math.floor(value * 1e3)) * 1000n;
  }
  return stats;
}

/** What `opendir` gives. The entries are those of the moment when it was opened. */
export class Dir {
  #entries;

  /**
   * @param {string} path
   * @param {Dirent[]} entries
   */
  constructor(path, entries) {
    this.path = path;
    this.#entries = entries.values();
  }

  readSync() {
    return this.#entries.next().value ?? null;
  }

  /** @param {(error: null, entry: Dirent | null) => void} [callback] */
  async read(callback) {
    const entry = await this.readSync();
    callback?.(null, entry);
    return entry;
  }

  closeSync() {
    this.#entries = [].values();
  }

  /** @param {(error: null) => void} [callback] */
  async close(callback) {
    await this.closeSync();
    callback?.(null);
  }

  async *[Symbol.asyncIterator]() {
    yield* this.#entries;
  }
}
