"use strict";

// The files of the AI SDK's sandbox session.

/** @import { SessionFiles } from "../../index.js" */
/** @typedef {{ path: string, abortSignal?: AbortSignal }} Place */

const { posix } = require("../../builtins.js").path();

const CHUNK_BYTES = 4 * 1024 * 1024;

/**
 * To the shell the workspace is the root. The daemon takes only relative paths.
 * @param {string} path
 */
const inWorkspace = (path) => posix.resolve("/", path).slice(1) || ".";

/** @param {any} error */
function nullIfMissing(error) {
  if (error?.code === "NOT_FOUND") return null;
  throw error;
}

/** @param {SessionFiles} file */
function sessionFiles(file) {
  /** @param {Place} place */
  const list = ({ path, abortSignal }) => file.list(inWorkspace(path), { signal: abortSignal }).catch(nullIfMissing);

  /**
   * What the folder says of it, which for a link is not its target.
   * @param {Place} place
   * @returns {Promise<{ type: string, size: number } | undefined>}
   */
  async function entryOf(place) {
    const path = inWorkspace(place.path);
    if (path === ".") return { type: "directory", size: 0 };
    const entries = await list({ ...place, path: posix.dirname(path) });
    return entries?.find(({ name }) => name === posix.basename(path));
  }

  /** @param {Place} place */
  async function readFile({ path, abortSignal }) {
    const readAt = (/** @type {number} */ offset) =>
      file.read(inWorkspace(path), { offset, length: CHUNK_BYTES, signal: abortSignal });
    const first = await readAt(0).catch(nullIfMissing);
    if (!first) return null;
    let offset = 0;
    return new ReadableStream({
      async pull(controller) {
        const chunk = offset === 0 ? first : await readAt(offset);
        offset += chunk.length;
        controller.enqueue(chunk);
        if (chunk.length < CHUNK_BYTES) controller.close();
      },
    });
  }

  /** @param {ReadableStream} stream */
  const bytesOf = async (stream) => Buffer.from(await new Response(stream).arrayBuffer());

  /** @param {Place} place */
  async function readBinaryFile(place) {
    const stream = await readFile(place);
    return stream && bytesOf(stream);
  }

  /** @param {Place & { content: Uint8Array }} place */
  async function writeBinaryFile({ path, content, abortSignal }) {
    let offset = 0;
    do {
      const chunk = content.subarray(offset, offset + CHUNK_BYTES);
      await file.write(inWorkspace(path), chunk, { append: offset > 0, signal: abortSignal });
    } while ((offset += CHUNK_BYTES) < content.length);
  }

  /** @param {Place} place */
  async function stat(place) {
    const entry = await entryOf(place);
    if (entry?.type !== "symlink") return entry ? { type: entry.type, size: entry.size } : null;
    // The daemon follows a link only to list or read what it leads to.
    if (await list(place)) return { type: "directory", size: 0 };
    const bytes = await readBinaryFile(place);
    return bytes && { type: "file", size: bytes.length };
  }

  return {
    stat,
    readFile,
    readBinaryFile,
    writeBinaryFile,

    /** @param {Place & { encoding?: string, startLine?: number, endLine?: number }} place */
    async readTextFile({ encoding, startLine = 1, endLine, ...place }) {
      const bytes = await readBinaryFile(place);
      if (!bytes) return null;
      const lines = bytes.toString(/** @type {BufferEncoding} */ (encoding)).split("\n");
      return lines.slice(Math.max(startLine, 1) - 1, endLine).join("\n");
    },

    /** @param {Place & { content: ReadableStream }} place */
    writeFile: async (place) => writeBinaryFile({ ...place, content: await bytesOf(place.content) }),

    /** @param {Place & { content: string, encoding?: string }} place */
    writeTextFile: async ({ content, encoding, ...place }) =>
      writeBinaryFile({ ...place, content: Buffer.from(content, /** @type {BufferEncoding} */ (encoding)) }),

    /** @param {Place} place */
    async listDirectory(place) {
      const entries = await list(place);
      if (!entries && (await stat(place))) throw new Error(`${place.path} is not a directory.`);
      return entries?.map(({ name, type }) => ({ name, type })) ?? null;
    },

    /** @param {Place} place */
    async deleteFile(place) {
      if ((await entryOf(place))?.type === "directory") throw new Error(`${place.path} is a directory.`);
      return file.delete(inWorkspace(place.path), { signal: place.abortSignal });
    },
  };
}

exports.sessionFiles = sessionFiles;
