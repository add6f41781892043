// Real daemons with a client, in an environment where a test can find no daemon but its own.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { Sandbox } from "sandboxd";
import { Daemon, PATIENT } from "../../../../tests/support/daemon.mjs";
import { newFolder, program, root } from "../../../../tests/support/processes.mjs";

export { newSocketPath, PATIENT } from "../../../../tests/support/daemon.mjs";
export { newFolder, program, root, until } from "../../../../tests/support/processes.mjs";

const home = newFolder();
Object.assign(process.env, {
  SANDBOXD_SOCKET: join(home, "none.sock"),
  SANDBOXD_PROGRAM: program,
  XDG_RUNTIME_DIR: home,
  XDG_STATE_HOME: home,
  STATE_DIRECTORY: home,
  TMPDIR: home,
});

export async function startDaemon({ socket, settings } = {}) {
  const daemon = await new Daemon(socket).start({ settings });
  const client = (options) => new Sandbox({ socket: daemon.socket, limits: PATIENT, ...options });
  return Object.assign(daemon, { client });
}

/** A daemon for the test `t` alone. */
export async function daemonFor(t, options) {
  const daemon = await startDaemon(options);
  t.after(() => daemon.stop());
  return daemon;
}

/** A promise that has its own `resolve`. */
export function latch() {
  let resolve;
  return Object.assign(new Promise((done) => (resolve = done)), { resolve });
}

export const exec = promisify(execFile);

/** Runs a module in a process of its own, until that exits by itself. */
export const runModule = (source, env) =>
  exec(process.execPath, ["--input-type=module", "-e", source], { cwd: root, env: { ...process.env, ...env } });
