// Makes the workspace the root of Emscripten's file system.

import fs from "node:fs";
import { HOME } from "./library.js";

const { O_APPEND, O_RDWR, O_WRONLY, S_IFDIR, S_IFMT, S_IFREG } = fs.constants;
const SEEK_CUR = 1;
const SEEK_END = 2;
const UMASK = 0o022;

/** They seem to exist before the workspace has them: one for temporary files, and one for Emscripten's devices. */
const IMPLIED_FOLDERS = ["/tmp", "/dev"];

/**
 * @param {any} FS Emscripten's
 * @param {Record<string, number>} errnos Emscripten's numbers, by name
 */
export function mountWorkspace(FS, errnos) {
  const { MEMFS } = FS.filesystems;
  /** @type {Set<any>} the nodes that Emscripten remembers */
  const nodes = new Set();
  /** @type {Set<any>} */
  const streams = new Set();

  /** @type {(node: any, name?: string) => string} */
  const pathOf = (node, name) => (name ? `${FS.isRoot(node) ? "" : FS.getPath(node)}/${name}` : FS.getPath(node));

  /** @param {Record<string, (...values: any[]) => unknown>} operations */
  const withErrnos = (operations) =>
    Object.fromEntries(
      Object.entries(operations).map(([name, operation]) => [
        name,
        (/** @type {unknown[]} */ ...values) => {
          try {
            return operation(...values);
          } catch (/** @type {any} */ error) {
            // Any other exception would break the interpreter.
            const code = error.code === "ERR_NO_WORKSPACE" ? "ENOENT" : (error.code ?? "ENOMEM");
            throw error.name === "ErrnoError" ? error : new FS.ErrnoError(errnos[code] ?? errnos.EINVAL);
          }
        },
      ]),
    );

  /**
   * @template T
   * @param {string} path
   * @param {() => T} action
   * @param {() => T} forImplied what a folder that the workspace lacks would give
   */
  function unlessImplied(path, action, forImplied) {
    try {
      return action();
    } catch (/** @type {any} */ error) {
      const isImplied =
        error.code === "ENOENT" ? IMPLIED_FOLDERS.includes(path) : error.code === "ERR_NO_WORKSPACE" && path === "/";
      if (isImplied) return forImplied();
      throw error;
    }
  }

  /** @param {any} node */
  const adopt = (node) => Object.assign(node, { node_ops: nodeOperations, stream_ops: streamOperations });

  /** @type {(parent: any, name: string, mode: number) => any} */
  function addNode(parent, name, mode) {
    const node = adopt(FS.createNode(parent, name, mode, 0));
    nodes.add(node);
    return node;
  }

  /**
   * The workspace keeps no file that has lost its name, so one that is still open moves into memory.
   * @param {any} node
   */
  function keepIfOpen(node) {
    const open = [...streams].filter((stream) => stream.node === node);
    if (open.length === 0) return;
    const contents = new Uint8Array(fs.readFileSync(pathOf(node)));
    const { node: node_ops, stream: stream_ops } = MEMFS.ops_table.file;
    Object.assign(node, { contents, usedBytes: contents.length, node_ops, stream_ops });
    for (const stream of open) {
      streamOperations.close(stream);
      stream.stream_ops = stream_ops;
    }
  }

  /**
   * A descriptor of `fs` is a path, so it is opened anew after a rename.
   * @param {any} stream
   * @returns {number}
   */
  function descriptorOf(stream) {
    const path = pathOf(stream.node);
    if (stream.opened?.path !== path) {
      if (stream.opened) fs.closeSync(stream.opened.fd);
      stream.opened = undefined;
      stream.opened = { path, fd: fs.openSync(path, stream.flags & (O_RDWR | O_WRONLY | O_APPEND)) };
    }
    return stream.opened.fd;
  }

  /** @type {(heap: Int8Array, offset: number, length: number) => Uint8Array} */
  const bytesAt = (heap, offset, length) => new Uint8Array(heap.buffer, heap.byteOffset + offset, length);

  const nodeOperations = withErrnos({
    getattr: (node) =>
      unlessImplied(
        pathOf(node),
        () => {
          const stats = fs.statSync(pathOf(node));
          const { atime, mtime, ctime } = stats;
          // Python sizes its buffers by `blksize`, and each read or write is a call to the supervisor.
          return { ...stats, atime, mtime, ctime, blksize: 128 * 1024 };
        },
        () => MEMFS.node_ops.getattr(node),
      ),
    setattr(node, { mode, size, atime, mtime }) {
      const path = pathOf(node);
      if (size !== undefined) fs.truncateSync(path, size);
      if (mode !== undefined) {
        // Emscripten sets the mode of each file that it has just made.
        if (!node.isNew) fs.chmodSync(path, mode & 0o777);
        else if ((mode & 0o777) !== 0o666) fs.chmodSync(path, mode & 0o777 & ~UMASK);
        Object.assign(node, { mode, isNew: false });
      }
      if (mtime != null) fs.utimesSync(path, (atime ?? mtime) / 1000, mtime / 1000);
    },
    lookup(parent, name) {
      const path = pathOf(parent, name);
      return addNode(parent, name, path === "/tmp" ? S_IFDIR | 0o755 : fs.statSync(path).mode);
    },
    mknod(parent, name, mode) {
      const type = mode & S_IFMT;
      if (type !== S_IFDIR && type !== S_IFREG) throw new FS.ErrnoError(errnos.EPERM);
      if (pathOf(parent) === "/dev") fs.mkdirSync("/dev", { recursive: true });
      if (type === S_IFDIR) fs.mkdirSync(pathOf(parent, name));
      else fs.writeFileSync(pathOf(parent, name), "");
      return Object.assign(addNode(parent, name, mode), { isNew: type === S_IFREG });
    },
    rename(node, folder, name) {
      // Across file systems, shutil.move copies.
      if (folder.node_ops !== nodeOperations) throw new FS.ErrnoError(errnos.EXDEV);
      const replaced = fs.existsSync(pathOf(folder, name)) && FS.lookupNode(folder, name);
      if (replaced) keepIfOpen(replaced);
      fs.renameSync(pathOf(node), pathOf(folder, name));
      if (replaced) FS.destroyNode(replaced);
      node.name = name;
    },
    unlink(parent, name) {
      keepIfOpen(FS.lookupNode(parent, name));
      fs.unlinkSync(pathOf(parent, name));
    },
    rmdir: (parent, name) => fs.rmdirSync(pathOf(parent, name)),
    readdir: (node) => [
      ".",
      "..",
      ...unlessImplied(
        pathOf(node),
        () => fs.readdirSync(pathOf(node)),
        () => [],
      ),
    ],
  });

  const streamOperations = withErrnos({
    open: (stream) => FS.isFile(stream.node.mode) && streams.add(stream),
    dup: (stream) => streams.add(Object.assign(stream, { opened: undefined })),
    close(stream) {
      streams.delete(stream);
      if (stream.opened) fs.closeSync(stream.opened.fd);
    },
    read: (stream, heap, offset, length, position) =>
      fs.readSync(descriptorOf(stream), bytesAt(heap, offset, length), 0, length, position),
    write: (stream, heap, offset, length, position) =>
      fs.writeSync(descriptorOf(stream), bytesAt(heap, offset, length), 0, length, position),
    llseek(stream, offset, whence) {
      const end = () => (FS.isFile(stream.node.mode) ? fs.statSync(pathOf(stream.node)).size : 0);
      const position = offset + (whence === SEEK_CUR ? stream.position : whence === SEEK_END ? end() : 0);
      if (position < 0) throw new FS.ErrnoError(errnos.EINVAL);
      return position;
    },
  });

  FS.chdir("/");
  for (const node of Object.values(FS.root.contents)) {
    if (![HOME, "/dev"].includes(pathOf(node))) FS.destroyNode(node);
  }
  adopt(FS.lookupPath("/dev").node);
  adopt(FS.root);

  return {
    /** Call it before each job: other jobs of the session, and the client, change the files too. */
    forgetNodes() {
      const inUse = new Set();
      for (let { node } of streams) for (; !FS.isRoot(node); node = node.parent) inUse.add(node);
      for (const node of nodes) {
        if (inUse.has(node)) continue;
        FS.destroyNode(node);
        nodes.delete(node);
      }
    },
    isAnyOpenForWriting: () => streams.values().some((stream) => stream.isWrite),
  };
}
