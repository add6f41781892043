// One real daemon for the test file that imports this.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const program = process.env.SANDBOXD ?? join(import.meta.dirname, "../../../build/bin/sandboxd");
const folder = mkdtempSync(join(tmpdir(), "sandboxd-parity-"));
const path = join(folder, "socket");
const daemon = spawn(program, ["--socket", path, "--state-dir", folder], { stdio: ["ignore", "ignore", "pipe"] });
let log = "";
daemon.stderr.on("data", (text) => (log += text));
process.on("exit", () => daemon.kill());

async function connection() {
  while (daemon.exitCode === null && daemon.signalCode === null) {
    const attempt = connect(path);
    if (await once(attempt, "connect").catch(() => false)) return attempt;
    await sleep(10);
  }
  throw new Error(`the daemon did not start:\n${log}`);
}

const socket = await connection();
const waiting = new Map();
let lastId = 0;
createInterface({ input: socket }).on("line", (line) => {
  const { id, result, error } = JSON.parse(line);
  waiting.get(id)(result ?? { ok: false, error, logs: [] });
});

after(async () => {
  socket.destroy();
  daemon.kill();
  await once(daemon, "close");
  rmSync(folder, { recursive: true });
});

export function request(method, params) {
  socket.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params })}\n`);
  return new Promise((resolve) => waiting.set(lastId, resolve));
}

/** The outcome of a script, or of a function's source. */
export const execute = (code, { data, limits, session } = {}) =>
  request("execute", { code: `${code}`, data, limits: { timeoutMs: 60_000, ...limits }, session });

export const emptyFolder = () => mkdtempSync(join(folder, "empty-"));

export async function valueOf(code, options) {
  const outcome = await execute(code, options);
  if (!outcome.ok) throw new Error(`the job failed: ${JSON.stringify(outcome.error)}`);
  return outcome.value;
}
