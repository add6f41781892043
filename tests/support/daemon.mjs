import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { newFolder, program, start } from "./processes.mjs";

// Small, and patient enough for a loaded machine.
const SETTINGS = ["pool.warm=1", "pool.start_timeout=2m", "pool.queue_timeout=2m"];
export const PATIENT = { timeoutMs: 60_000 };

export const newSocketPath = () => join(newFolder(), "sandboxd.sock");

/** A real daemon. It is a private one, and so ends with this process however that ends. */
export class Daemon {
  #child;

  constructor(socket = newSocketPath()) {
    this.socket = socket;
  }

  async start({ settings = [], args = [], env = {} } = {}) {
    const sets = [...SETTINGS, ...settings].flatMap((setting) => ["--set", setting]);
    this.#child = start(program, ["--private", "--socket", this.socket, ...sets, ...args], env);
    const failed = this.#child.ended.then(({ stderr }) => Promise.reject(new Error(`no daemon started:\n${stderr}`)));
    await Promise.race([once(this.#child.stdout, "data"), failed]);
    return this;
  }

  get pid() {
    return this.#child.pid;
  }

  /** What it has logged so far. */
  get log() {
    return this.#child.output.stderr;
  }

  /** Without a signal, it cuts its jobs off and cleans up. */
  async stop(signal) {
    if (signal) this.#child.kill(signal);
    else this.#child.stdin.destroy();
    await this.#child.ended;
  }

  /** One request, on a connection of its own. */
  async call(method, params) {
    const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const { result, error } = await json(connect(this.socket).end(`${request}\n`));
    if (error) throw new Error(error.message);
    return result;
  }

  /** Runs scripts, or the source of functions, in a profile or in one of its sessions. */
  profile(profile) {
    const execute = (code, { data, limits, session } = {}) =>
      this.call("execute", { code: `${code}`, data, limits: { ...PATIENT, ...limits }, profile, session });
    async function valueOf(code, options) {
      const { ok, value, error } = await execute(code, options);
      if (!ok) throw new Error(`${error.code}: ${error.message}`);
      return value;
    }
    return { execute, valueOf };
  }
}

export const startDaemon = (options) => new Daemon().start(options);
