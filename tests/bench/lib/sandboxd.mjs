// A real daemon with its default settings, and a client on its socket.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const program =
  process.env.SANDBOXD_PROGRAM ?? fileURLToPath(new URL("../../../build/bin/sandboxd", import.meta.url));

/** A WebSocket to /v1/rpc as a stream of lines, like the socket. Each write is one whole line. */
async function connectWebSocket(url, token) {
  const socket = new WebSocket(`${url}/v1/rpc`, { headers: { authorization: `Bearer ${token}` } });
  const lines = new Duplex({
    decodeStrings: false,
    read() {},
    write: (line, _, done) => done(socket.send(line)),
    destroy: (error, done) => done(socket.close() ?? error),
  });
  socket.onmessage = ({ data }) => lines.push(`${data}\n`);
  socket.onclose = ({ code, reason }) => lines.destroy(new Error(`the WebSocket closed: ${code} ${reason}`));
  await once(socket, "open");
  return lines;
}

export class Client {
  #socket;
  #pending = new Map();
  #lastId = 0;
  #unfinished = "";
  /** Answers the daemon's `tool` requests. Every call is approved, unless its first argument is "no". */
  onTool = ({ args }) => args;

  constructor(socket) {
    this.#socket = socket.setEncoding("utf8").on("data", (text) => {
      const lines = text.split("\n");
      lines[0] = this.#unfinished + lines[0];
      this.#unfinished = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
  }

  static async connect(path) {
    const socket = connect(path);
    await once(socket, "connect");
    return new Client(socket);
  }

  static async connectByUrl(url, token) {
    return new Client(await connectWebSocket(url, token));
  }

  /** The id of the latest request. */
  get lastId() {
    return this.#lastId;
  }

  call(method, params) {
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#lastId, { resolve, reject });
      this.#send({ id: this.#lastId, method, params });
    });
  }

  /** The job's value. Throws if it failed. */
  async run(code, data, options) {
    const outcome = await this.call("execute", { code, data, ...options });
    if (!outcome.ok) throw new Error(`${outcome.error.code}: ${outcome.error.message}`);
    return outcome.value;
  }

  close() {
    this.#socket.destroy();
  }

  #send(message) {
    this.#socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  async #receive({ id, method, params, result, error }) {
    if (method === "tool") return this.#send({ id, result: await this.onTool(params) });
    if (method === "tool.approve") return this.#send({ id, result: { approved: params.args[0] !== "no" } });
    if (method) return;
    const { resolve, reject } = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) reject(new Error(error.message));
    else resolve(result);
  }
}

/** With `isRemote`, it also listens on loopback, where `token` is that of the client `@remote`. */
export async function startDaemon(settings = [], moreOptions = [], { isRemote = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sandboxd-bench-"));
  const socket = join(folder, "sandboxd.sock");
  const log = join(folder, "log");
  const token = randomUUID();
  if (isRemote) {
    writeFileSync(join(folder, "token"), token);
    settings = [...settings, "http.listen=127.0.0.1:0", `clients.remote.token_file=${join(folder, "token")}`];
  }
  const options = ["--socket", socket, "--state-dir", folder, ...settings.flatMap((setting) => ["--set", setting])];
  const child = spawn(program, [...options, ...moreOptions], {
    stdio: ["ignore", "ignore", openSync(log, "w")],
  });
  const exited = once(child, "exit");
  const kill = () => child.kill();
  process.once("exit", kill);

  let client;
  while (!(client = await Client.connect(socket).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`sandboxd did not start:\n${readFileSync(log, "utf8")}`);
    await sleep(10);
  }
  return {
    client,
    socket,
    token,
    pid: child.pid,
    status: await client.call("status"),
    async stop() {
      client.close();
      process.off("exit", kill);
      kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
