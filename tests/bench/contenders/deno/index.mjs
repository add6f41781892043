// A Deno process with no permissions for each job. The job goes in on stdin, and the value counts as soon as it is
// printed, before the process has gone.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { scratchFolder } from "../../lib/scratch.mjs";

// The program itself: the package's `bin` would start Node first.
const program = join(import.meta.dirname, "../../node_modules/deno/deno");
const FLAGS = ["--no-prompt", "--no-config", "--no-lock", "--no-remote", "--no-npm"];

function run(code, data, { timeoutMs, memoryMb }, folder) {
  const heap = `--v8-flags=--max-old-space-size=${memoryMb}`;
  const child = spawn(program, ["run", ...FLAGS, heap, join(import.meta.dirname, "job.mjs")], {
    cwd: folder,
    env: { DENO_DIR: folder, DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1", NO_COLOR: "1" },
    timeout: timeoutMs,
  });
  return new Promise((resolve, reject) => {
    let errors = "";
    child.stderr.on("data", (text) => (errors += text));
    child.on("error", reject).on("close", () => reject(new Error(child.killed ? "timed out" : errors)));
    createInterface(child.stdout).once("line", resolve);
    child.stdin.on("error", reject).end(JSON.stringify({ code, data }));
  }).then(JSON.parse);
}

export const deno = {
  name: "Deno process",
  overLimit: /timed out|out of memory/,
  open({ count, limits, cleanup }) {
    const folder = scratchFolder(cleanup);
    return Array(count).fill((code, data) => run(code, data, limits, folder));
  },
};
