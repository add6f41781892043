// Real daemons, and a folder that holds every socket that a test can reach.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Sandbox } from "sandboxd";

export const root = fileURLToPath(new URL("../../../../", import.meta.url));
export const program = process.env.SANDBOXD ?? join(root, "build/bin/sandboxd");
export const PATIENT = { timeoutMs: 60_000 };

// Not in TMPDIR, which may be too long for a socket's address.
const scratch = mkdtempSync("/tmp/sandboxd-node-");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
export const newFolder = () => mkdtempSync(join(scratch, "t"));
export const newSocketPath = () => join(newFolder(), "sandboxd.sock");

Object.assign(process.env, {
  SANDBOXD_SOCKET: join(scratch, "none.sock"),
  SANDBOXD_PROGRAM: program,
  XDG_RUNTIME_DIR: scratch,
  XDG_STATE_HOME: scratch,
  STATE_DIRECTORY: scratch,
  TMPDIR: scratch,
});

/** It ends with `stop`, or with this process. */
export async function startDaemon({ socket = newSocketPath(), settings = [] } = {}) {
  mkdirSync(join(socket, ".."), { recursive: true });
  const flags = ["pool.warm=1", "pool.start_timeout=60s", ...settings].flatMap((setting) => ["--set", setting]);
  const child = spawn(program, ["--private", "--socket", socket, "--state-dir", newFolder(), ...flags]);
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const closed = once(child, "close");
  await Promise.race([once(child.stdout, "data"), closed.then(() => Promise.reject(new Error(log)))]);
  return {
    socket,
    client: (options) => new Sandbox({ socket, limits: PATIENT, ...options }),
    async stop() {
      child.stdin.destroy();
      await closed;
    },
    /** For the methods that the client does not have. */
    async call(method) {
      const raw = connect(socket).end(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method })}\n`);
      const [line] = await once(createInterface({ input: raw }), "line");
      return JSON.parse(line).result;
    },
  };
}

/** A daemon for the test `t` alone. */
export async function daemonFor(t, options) {
  const daemon = await startDaemon(options);
  t.after(daemon.stop);
  return daemon;
}

/** A promise that has its own `resolve`. */
export function latch() {
  let resolve;
  return Object.assign(new Promise((done) => (resolve = done)), { resolve });
}

/** For what announces itself by no event. */
export async function until(condition) {
  while (!(await condition())) await sleep(10);
}

export const exec = promisify(execFile);

/** Runs a module in a process of its own, until that exits by itself. */
export const runModule = (source, env) =>
  exec(process.execPath, ["--input-type=module", "-e", source], { cwd: root, env: { ...process.env, ...env } });
