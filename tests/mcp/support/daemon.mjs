import { existsSync, writeFileSync } from "node:fs";
import { Daemon } from "../../support/daemon.mjs";
import { sandboxctl, start, until } from "../../support/processes.mjs";

/** Code that runs until it is stopped, and takes no CPU time. */
export const FOREVER = "await new Promise((resolve) => setTimeout(resolve, 500_000))";

/** Options for a test in which sandboxctl must find no daemon, and so would look for the system's. */
export const withoutInstalledDaemon = { skip: existsSync("/run/sandboxd") && "this host has an installed daemon" };

const IS_REMOTE = process.env.SANDBOXD_TEST_TRANSPORT === "url";

/** Who sandboxctl is to a ControlledDaemon. */
export const CALLER = IS_REMOTE ? "@test" : `${process.getuid()}`;

/** A daemon that sandboxctl is aimed at, and whose jobs never time out unless they ask to. */
export class ControlledDaemon extends Daemon {
  /** What aims sandboxctl at it: its socket, or once it has started its URL, where SANDBOXD_TEST_TRANSPORT is "url". */
  flags = ["--socket", this.socket];

  async start(...settings) {
    if (!IS_REMOTE) return super.start({ settings: ["limits.timeout=10m", ...settings] });
    const tokenFile = `${this.socket}.token`;
    writeFileSync(tokenFile, "test-token");
    const remote = ["http.listen=127.0.0.1:0", `clients.test.token_file=${tokenFile}`, "clients.test.admin=true"];
    await super.start({ settings: ["limits.timeout=10m", ...remote, ...settings] });
    this.flags = ["--url", (await this.call("status")).url, "--token-file", tokenFile];
    return this;
  }

  sessions = async () => (await this.call("sessions")).sessions;
  jobs = async () => (await this.call("jobs")).jobs;
  // Not just dispatched: a job whose worker dies before reading it goes to another.
  runningJob = () => until(async () => (await this.jobs()).find((job) => job.state === "waiting"));

  spawn = (...args) => start(sandboxctl, [...this.flags, ...args]);

  run(args, input = "") {
    const child = this.spawn(...args);
    child.stdin.end(input);
    return child.ended;
  }
}
