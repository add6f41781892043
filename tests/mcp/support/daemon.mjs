import { existsSync } from "node:fs";
import { Daemon } from "../../support/daemon.mjs";
import { sandboxctl, start, until } from "../../support/processes.mjs";

/** Code that runs until it is stopped, and takes no CPU time. */
export const FOREVER = "await new Promise((resolve) => setTimeout(resolve, 500_000))";

/** Options for a test in which sandboxctl must find no daemon, and so would look for the system's. */
export const withoutInstalledDaemon = { skip: existsSync("/run/sandboxd") && "this host has an installed daemon" };

/** A daemon that sandboxctl is aimed at, and whose jobs never time out unless they ask to. */
export class ControlledDaemon extends Daemon {
  start(...settings) {
    return super.start({ settings: ["limits.timeout=10m", ...settings] });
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
