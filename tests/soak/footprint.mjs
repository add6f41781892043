import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");

/** The folder of the workers' cgroups, or null where the daemon has none. */
export function cgroupTreeOf({ status: { confinement, workers } }) {
  if (!confinement.cgroup) return null;
  const [, controller, path] = /^\d+:(pids|):(\/.*sandboxd-.*)$/m.exec(proc(workers[0].pid, "cgroup"));
  return `/sys/fs/cgroup/${controller}${dirname(path)}`;
}

const countFolders = (folder) =>
  readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory()).length;

function countWorkspaces(stateDir) {
  const shared = join(stateDir, "workspaces-v1");
  return existsSync(shared) ? countFolders(join(shared, readdirSync(shared)[0])) : 0;
}

/** What the supervisor holds, as the kernel sees it, once it has stayed the same for a few seconds. */
export async function footprintAtRest({ client, socket, status: { pid } }, cgroupTree) {
  let counts;
  for (let unchanged = 0; unchanged < 15; await sleep(200)) {
    const { warmCount, activeCount, queuedCount, sessionCount, pool } = await client.call("status");
    const now = JSON.stringify({
      descriptors: readdirSync(`/proc/${pid}/fd`).length,
      children: readdirSync("/proc").filter((name) => parentOf(name) === pid).length,
      cgroups: cgroupTree && countFolders(cgroupTree),
      workspaces: countWorkspaces(dirname(socket)),
      promisedMb: pool.memoryPromisedMb,
      warmCount,
      activeCount,
      queuedCount,
      sessionCount,
    });
    unchanged = now === counts ? unchanged + 1 : 0;
    counts = now;
  }
  return { counts, memoryMb: Number(/RssAnon:\s*(\d+)/.exec(proc(pid, "status"))[1]) / 1024 };
}

function parentOf(pid) {
  try {
    return Number(proc(Number(pid), "stat").split(") ")[1].split(" ")[1]);
  } catch {
    return undefined;
  }
}
