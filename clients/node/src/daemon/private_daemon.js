"use strict";

/** @import { Socket } from "node:net" */
/** @import { ConnectionOptions } from "../index.js" */

const { childProcess, fs, os, path } = require("../builtins.js");
const { messageOf, unavailable } = require("../failures.js");
const { fitsSocketAddress } = require("./discovery.js");

const SOCKET_NAME = "sandboxd.sock";

/** @param {string} cause */
const cannotStart = (cause) =>
  unavailable(`The private daemon did not start: ${cause}`, {
    hint: "Check `settings`, and that the option `program`, SANDBOXD_PROGRAM or PATH leads to sandboxd.",
    retryable: false,
  });

/** TMPDIR may be missing, or too long for a socket's address. */
function makeFolder() {
  let fault;
  for (const parent of [path().resolve(os().tmpdir()), "/tmp"]) {
    try {
      const prefix = path().join(parent, "sandboxd-");
      if (fitsSocketAddress(`${prefix}XXXXXX/${SOCKET_NAME}`)) return fs().mkdtempSync(prefix);
    } catch (error) {
      fault = error;
    }
  }
  throw cannotStart(messageOf(fault));
}

/** A daemon that serves this process alone. It ends when its stdin closes, and so with this process however that ends. */
class PrivateDaemon {
  #child;
  #ended;
  #isStopping = false;
  hasEnded = false;

  /** @param {ConnectionOptions} options */
  constructor({ program = process.env.SANDBOXD_PROGRAM || "sandboxd", settings }) {
    const folder = makeFolder();
    const removeFolder = () => fs().rmSync(folder, { recursive: true, force: true });
    this.socket = path().join(folder, SOCKET_NAME);
    const flags = Object.entries({ "log.level": "error", ...settings })
      .filter(([, value]) => value !== undefined)
      .flatMap((pair) => ["--set", pair.join("=")]);
    try {
      // In a session of its own, since a Ctrl-C that this process survives must not make the daemon drain.
      this.#child = childProcess().spawn(program, ["--private", "--socket", this.socket, ...flags], { detached: true });
    } catch (error) {
      removeFolder();
      throw cannotStart(messageOf(error));
    }
    const child = this.#child;
    let complaints = "";
    child.on("error", (error) => (complaints = `${error.message}.`));
    child.on("exit", () => (this.hasEnded = true));
    child.stderr?.setEncoding("utf8").on("data", (text) => (complaints += text));

    /** @type {Promise<string>} why it ended */
    this.#ended = new Promise((done) => {
      child.on("close", (status, signal) => {
        this.hasEnded = true;
        removeFolder();
        done(complaints.trim() || (signal ? `it died of ${signal}.` : `it exited with status ${status}.`));
      });
    });

    /** @type {Promise<void>} */
    this.ready = new Promise((done, fail) => {
      this.#ended.then((cause) => fail(cannotStart(cause)));
      child.stdout?.once("data", () => {
        child.stderr.removeAllListeners("data").on("data", (text) => process.stderr.write(text));
        if (!this.#isStopping) for (const handle of this.#handles()) handle.unref?.();
        done();
      });
    });
  }

  /** Waits until it has exited. */
  async stop() {
    this.#isStopping = true;
    if (!this.hasEnded) for (const handle of this.#handles()) handle.ref?.();
    this.#child.stdin?.destroy();
    if (!this.hasEnded) await this.#ended;
  }

  /** Under Bun some of them can be neither held nor released, and keep no process alive. */
  #handles() {
    const { stdin, stdout, stderr } = this.#child;
    return [this.#child, .../** @type {Socket[]} */ ([stdin, stdout, stderr])];
  }
}

exports.PrivateDaemon = PrivateDaemon;
