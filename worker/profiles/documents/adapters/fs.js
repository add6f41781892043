// pptxgenjs's files are the workspace's, where the job has one.

/** @param {string} advice */
function workspace(advice) {
  try {
    const fs = require("fs");
    fs.statSync(".");
    return fs;
  } catch {
    throw new Error(`Only a session has files. ${advice}`);
  }
}

export const promises = {
  /** @type {(path: string, bytes: Uint8Array) => Promise<void>} */
  writeFile: async (path, bytes) =>
    workspace('Return the bytes instead: return await pptx.write({ outputType: "uint8array" }).').writeFileSync(
      path,
      bytes,
    ),
};

export default {
  /** @param {string} path */
  readFileSync: (path) => workspace('Give it as { data: "image/png;base64,..." } instead.').readFileSync(path),
};
