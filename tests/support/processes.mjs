// The real programs, for every test that Node runs. What a test file starts or makes here ends with that file.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../", import.meta.url));
export const program = resolve(process.env.SANDBOXD_PROGRAM ?? join(root, "build/bin/sandboxd"));
export const sandboxctl = join(dirname(program), "sandboxctl");

// Not in TMPDIR, which may be too long for a socket's address.
const scratch = mkdtempSync("/tmp/sandboxd-test-");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
export const newFolder = () => mkdtempSync(join(scratch, "t"));

const children = new Set();
after(async () => {
  // The last first, so that a client goes before its daemon.
  for (const child of [...children].reverse()) {
    child.stdin.destroy();
    if (child.kill()) await once(child, "exit");
  }
});

/** A child with `output`, which is what it has written so far, and the promise `ended`. */
export function start(command, args, env = {}) {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env } });
  children.add(child);
  child.on("exit", () => children.delete(child));
  child.stdin.on("error", () => {});
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  return Object.assign(child, { output, ended });
}

/** For what announces itself by no event. Gives the condition's first truthy value. */
export async function until(condition) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(10)) {
    const found = await condition();
    if (found) return found;
  }
  throw new Error(`it never came true: ${condition}`);
}
