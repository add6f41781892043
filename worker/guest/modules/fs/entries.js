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

export class Stats extends Entry {
  /** @param {{ type: EntryType } & Record<"mode" | "size" | `${"a" | "m" | "c" | "birth"}timeMs`, number>} status */
  constructor({ type, ...figures }) {
    super(type);
    const dateOf = (/** @type {number} */ milliseconds) => new Date(Math.round(milliseconds));
    Object.assign(this, figures);
    this.atime = dateOf(figures.atimeMs);
    this.mtime = dateOf(figures.mtimeMs);
    this.ctime = dateOf(figures.ctimeMs);
    this.birthtime = dateOf(figures.birthtimeMs);
  }
}
