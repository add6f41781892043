// Python's own files, which lie in memory beside the workspace.

export const HOME = "/.python";

/**
 * @param {any} FS Emscripten's
 * @param {string} path from HOME
 * @param {Uint8Array | string} content which is not copied
 */
export function addFile(FS, path, content) {
  FS.mkdirTree(`${HOME}/${path}`.replace(/\/[^/]*$/, ""));
  FS.writeFile(`${HOME}/${path}`, content, { canOwn: true });
}

/**
 * @param {any} FS
 * @param {Uint8Array} archive a ZIP without compression, as build_library.py writes it
 */
export function addArchive(FS, archive) {
  const view = new DataView(archive.buffer, archive.byteOffset, archive.length);
  const decoder = new TextDecoder();
  const FILE_HEADER = 0x04034b50;
  for (let at = 0; view.getUint32(at, true) === FILE_HEADER;) {
    const nameEnd = at + 30 + view.getUint16(at + 26, true);
    const start = nameEnd + view.getUint16(at + 28, true);
    const end = start + view.getUint32(at + 18, true);
    addFile(FS, decoder.decode(archive.subarray(at + 30, nameEnd)), archive.subarray(start, end));
    at = end;
  }
}
