// A new dynamically loaded worker for each job, over HTTP with keep-alive on a Unix socket. workerd has one thread,
// so there is a process for each core that the runners can use. It enforces no limit on time or memory.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { scratchFolder } from "../../lib/scratch.mjs";

const program = createRequire(import.meta.url)("workerd").default;

async function start(cleanup) {
  const folder = scratchFolder(cleanup);
  const socketPath = join(folder, "jobs.sock");
  const config = join(import.meta.dirname, "config.capnp");
  const child = spawn(
    program,
    ["serve", config, "--experimental", `--socket-addr=jobs=unix:${socketPath}`, "--control-fd=3"],
    { cwd: folder, env: { HOME: folder }, stdio: ["ignore", "ignore", "inherit", "pipe"] },
  );
  const exited = once(child, "exit");
  cleanup.defer(() => (child.kill("SIGKILL"), exited));
  await Promise.race([once(child.stdio[3], "data"), exited]);
  if (child.exitCode !== null) throw new Error("workerd did not start");

  const agent = new Agent({ keepAlive: true });
  return async (code, data) => {
    const sent = request({ agent, socketPath, method: "POST", headers: { code: encodeURIComponent(code) } });
    const [response] = await once(sent.end(JSON.stringify(data)), "response");
    const body = await text(response);
    if (response.statusCode !== 200) throw new Error(`workerd answered ${response.statusCode}: ${body}`);
    return JSON.parse(body);
  };
}

export const workerd = {
  name: "workerd",
  async open({ count, cleanup }) {
    const servers = await Array.fromAsync({ length: Math.min(count, availableParallelism()) }, () => start(cleanup));
    return Array.from({ length: count }, (_, lane) => servers[lane % servers.length]);
  },
};
