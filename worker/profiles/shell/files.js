// The workspace, as just-bash wants a file system. It also has the devices, and a file for each command.

import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { textOf, textToBytes } from "./text.js";

/** Pipes do not stream, so an endless device gives this much. */
const DEVICE_BYTES = 1024 * 1024;

/** @type {Record<string, (() => Buffer) | undefined>} */
const DEVICES = {
  "/dev/null": () => Buffer.alloc(0),
  "/dev/zero": () => Buffer.alloc(DEVICE_BYTES),
  "/dev/random": () => randomBytes(DEVICE_BYTES),
  "/dev/urandom": () => randomBytes(DEVICE_BYTES),
};

/** Where just-bash keeps the content of `<(...)`, and the streams that interpreter.js connects to a command. */
const isInMemory = (/** @type {string} */ path) => /^\/dev\/(?:fd\/\d+|stdin|stdout|stderr)$/.test(path);

/** @param {any} options an encoding, or an object with one */
const encodingIn = (options) => (typeof options === "string" ? options : options?.encoding) ?? "utf8";

/** @type {(content: string | Uint8Array, options: unknown) => Buffer} */
const toBytes = (content, options) =>
  typeof content === "string"
    ? /^utf-?8$/.test(encodingIn(options))
      ? textToBytes(content)
      : Buffer.from(content, encodingIn(options))
    : Buffer.from(content);

/** @param {fs.Stats | fs.Dirent} entry */
const kindOf = (entry) => ({
  isFile: entry.isFile(),
  isDirectory: entry.isDirectory(),
  isSymbolicLink: entry.isSymbolicLink(),
});

/** @type {(isFile: boolean, mode: number, size?: number) => import("just-bash").FsStat} */
const madeUp = (isFile, mode, size = 0) => ({
  isFile,
  isDirectory: !isFile,
  isSymbolicLink: false,
  mode,
  size,
  mtime: new Date(0),
});

export class Files {
  /** @type {Map<string, Buffer>} */
  memory = new Map();
  #isCommand;

  /** @param {(name: string) => boolean} isCommand */
  constructor(isCommand) {
    this.#isCommand = isCommand;
  }

  /** @type {(path: string, stat: (path: string) => fs.Stats) => import("just-bash").FsStat} */
  #stat(path, stat) {
    const isProgramIn = (/** @type {string} */ folder) => dirname(path) === folder && this.#isCommand(basename(path));
    if (isProgramIn("/usr/bin")) return madeUp(true, 0o755);
    if (DEVICES[path] || this.memory.has(path)) return madeUp(true, 0o666, this.memory.get(path)?.length);
    try {
      const stats = stat(path);
      return {
        ...kindOf(stats),
        mode: stats.mode & 0o7777,
        size: stats.size,
        mtime: stats.mtime,
        dev: stats.dev,
        ino: stats.ino,
      };
    } catch (error) {
      if (isProgramIn("/bin")) return madeUp(true, 0o755);
      if (["/dev", "/dev/fd", "/usr/bin"].includes(path)) return madeUp(false, 0o755);
      if (path !== "/tmp") throw error;
      fs.mkdirSync(path);
      return this.#stat(path, stat);
    }
  }

  /** @param {string} path */
  #read = (path) => DEVICES[path]?.() ?? this.memory.get(path) ?? fs.readFileSync(path);

  /** @type {(path: string, content: Buffer, appends: boolean) => void} */
  #write(path, content, appends) {
    if (isInMemory(path))
      this.memory.set(path, Buffer.concat([(appends && this.memory.get(path)) || Buffer.alloc(0), content]));
    else if (!DEVICES[path]) fs.writeFileSync(path, content, { flag: appends ? "a" : "w" });
  }

  /** @type {(path: string, options?: unknown) => Promise<string>} */
  readFile = async (path, options) =>
    /^utf-?8$/.test(encodingIn(options)) ? textOf(this.#read(path)) : this.#read(path).toString(encodingIn(options));
  /** @type {(path: string) => Promise<any>} */
  readFileBytes = async (path) => this.#read(path).toString("latin1");
  /** @type {(path: string) => Promise<Uint8Array>} */
  readFileBuffer = async (path) => this.#read(path);
  /** @type {(path: string, content: string | Uint8Array, options?: unknown) => Promise<void>} */
  writeFile = async (path, content, options) => this.#write(path, toBytes(content, options), false);
  /** @type {Files["writeFile"]} */
  appendFile = async (path, content, options) => this.#write(path, toBytes(content, options), true);
  /** @param {string} path */
  stat = async (path) => this.#stat(path, fs.statSync);
  /** @param {string} path */
  lstat = async (path) => this.#stat(path, fs.lstatSync);
  /** @param {string} path */
  exists = (path) =>
    this.stat(path).then(
      () => true,
      () => false,
    );
  /** @type {(path: string, options?: { recursive?: boolean }) => Promise<void>} */
  mkdir = async (path, options) =>
    void (path === "/dev/fd" || fs.mkdirSync(path, { recursive: Boolean(options?.recursive) }));
  /** @type {(path: string, options: { mode: number, directory?: boolean }) => Promise<void>} */
  createExclusive = async (path, { mode, directory }) =>
    directory ? fs.mkdirSync(path, { mode }) : fs.writeFileSync(path, "", { flag: "wx", mode });
  /** @param {string} path */
  readdir = async (path) => fs.readdirSync(path);
  /** @param {string} path */
  readdirWithFileTypes = async (path) =>
    fs.readdirSync(path, { withFileTypes: true }).map((entry) => ({ name: entry.name, ...kindOf(entry) }));
  /** @type {(path: string, options?: { recursive?: boolean, force?: boolean }) => Promise<void>} */
  rm = async (path, { recursive = false, force = false } = {}) => {
    if (this.memory.delete(path)) return;
    if (!recursive && fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return fs.rmdirSync(path);
    fs.rmSync(path, { recursive, force });
  };
  /** @type {(from: string, to: string, options?: { recursive?: boolean }) => Promise<void>} */
  cp = async (from, to, options) =>
    DEVICES[from] || DEVICES[to] || isInMemory(from)
      ? this.#write(to, this.#read(from), false)
      : fs.cpSync(from, to, { recursive: Boolean(options?.recursive) });
  /** @type {(from: string, to: string) => Promise<void>} */
  mv = async (from, to) => fs.renameSync(from, to);
  /** @type {(path: string, mode: number) => Promise<void>} */
  chmod = async (path, mode) => fs.chmodSync(path, mode);
  /** @type {(path: string, accessed: Date, modified: Date) => Promise<void>} */
  utimes = async (path, accessed, modified) => fs.utimesSync(path, accessed, modified);
  /** @param {string} path */
  realpath = async (path) => (path === "/" || path.startsWith("/dev/") ? path : fs.realpathSync(path));
  /** @type {(target: string, path: string) => Promise<void>} */
  symlink = async (target, path) => fs.symlinkSync(target, path);
  /** @type {(target: string, path: string) => Promise<void>} */
  link = async (target, path) => fs.linkSync(target, path);
  /** @param {string} path */
  readlink = async (path) => fs.readlinkSync(path);
  /** @type {(base: string, path: string) => string} */
  resolvePath = (base, path) => resolve(base, path);
  /** just-bash reads folders where this gives nothing. */
  getAllPaths = () => [];
}
