// The real programs, on sockets in folders that the tests make.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

const bin = process.env.SANDBOXD_BIN ?? join(import.meta.dirname, "../../../build/bin");
export const sandboxctl = join(bin, "sandboxctl");

const root = mkdtempSync(join(tmpdir(), "sandboxd-mcp-"));
export const makeFolder = () => mkdtempSync(join(root, "t"));

const children = new Set();
const stop = (child, signal) => child.kill(signal) && once(child, "exit");
after(async () => {
  for (const child of [...children].reverse()) await stop(child);
  rmSync(root, { recursive: true });
});

export function start(program, args, env = {}) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env } });
  children.add(child);
  child.on("exit", () => children.delete(child));
  child.stdin.on("error", () => {});
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  return Object.assign(child, { output, ended });
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(10)) {
    const found = await condition();
    if (found) return found;
  }
  throw new Error(`it never came true: ${condition}`);
}

/** Options for a test in which sandboxctl must find no daemon, and so would look for the system's. */
export const withoutInstalledDaemon = { skip: existsSync("/run/sandboxd") && "this host has an installed daemon" };

export class Daemon {
  folder = makeFolder();
  socket = join(this.folder, "sandboxd.sock");

  async start(...settings) {
    const sets = ["pool.warm=1", "limits.timeout=10m", ...settings].flatMap((setting) => ["--set", setting]);
    this.child = start(join(bin, "sandboxd"), ["--socket", this.socket, "--state-dir", this.folder, ...sets]);
    await until(() => {
      if (this.child.exitCode !== null) throw new Error(`the daemon did not start:\n${this.child.output.stderr}`);
      return this.call("status").catch(() => false);
    });
    return this;
  }

  stop(signal) {
    return stop(this.child, signal);
  }

  async call(method, params = {}) {
    const socket = connect(this.socket);
    await once(socket, "connect");
    socket.end(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`);
    for await (const line of createInterface({ input: socket })) return JSON.parse(line).result;
  }

  sessions = async () => (await this.call("sessions")).sessions;
  jobs = async () => (await this.call("jobs")).jobs;
  // Not just dispatched: a job whose worker dies before reading it goes to another.
  runningJob = () => until(async () => (await this.jobs()).find((job) => job.state === "waiting"));

  spawn = (...args) => start(sandboxctl, ["--socket", this.socket, ...args]);

  run(args, input = "") {
    const child = this.spawn(...args);
    child.stdin.end(input);
    return child.ended;
  }
}

/** Code that runs until it is stopped, and takes no CPU time. */
export const FOREVER = "await new Promise((resolve) => setTimeout(resolve, 500_000))";
