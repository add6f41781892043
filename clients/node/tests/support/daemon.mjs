// Real daemons with a client, in an environment where a test can find no daemon but its own.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Sandbox } from "sandboxd";
import { Daemon, PATIENT } from "../../../../tests/support/daemon.mjs";
import { newFolder, program, root } from "../../../../tests/support/processes.mjs";

export { newSocketPath, PATIENT } from "../../../../tests/support/daemon.mjs";
export { newFolder, program, root, until } from "../../../../tests/support/processes.mjs";

/** Whether the suites reach their daemons by URL. CTest runs them both ways. */
export const overWebSocket = process.env.TEST_TRANSPORT === "websocket";
export const socketOnly = { skip: overWebSocket && "it is about the Unix socket" };
export const TOKEN = "a-token-for-these-tests-only-0123456789";

const home = newFolder();
for (const name of ["SANDBOXD_URL", "SANDBOXD_TOKEN", "SANDBOXD_CA_FILE"]) delete process.env[name];
Object.assign(process.env, {
  SANDBOXD_SOCKET: join(home, "none.sock"),
  SANDBOXD_PROGRAM: program,
  XDG_RUNTIME_DIR: home,
  XDG_STATE_HOME: home,
  STATE_DIRECTORY: home,
  TMPDIR: home,
});

/** `address` is the options that reach it. */
export async function startDaemon({ socket, port = 0, settings = [], remote = overWebSocket } = {}) {
  const tokenFile = join(newFolder(), "token");
  writeFileSync(tokenFile, TOKEN, { mode: 0o600 });
  const listening = remote ? [`http.listen=127.0.0.1:${port}`, `clients.app.token_file=${tokenFile}`] : [];
  const daemon = await new Daemon(socket).start({ settings: [...listening, ...settings] });
  const url = remote && `http://${(await daemon.call("status")).http}`;
  const address = remote ? { url, token: TOKEN } : { socket: daemon.socket };
  const client = (options) => new Sandbox({ ...address, limits: PATIENT, ...options });
  return Object.assign(daemon, { address, client, tokenFile });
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
