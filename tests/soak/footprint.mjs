import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");

/** The slots beside a worker's own, or null where there are no cgroups. */
function countCgroups(worker) {
  const path = /^\d+:(pids|):(\/.*sandboxd-.*)$/m.exec(proc(worker, "cgroup"));
  const tree = path && `/sys/fs/cgroup/${path[1]}${dirname(path[2])}`;
  return tree && existsSync(tree) ? readdirSync(tree).filter((name) => name.startsWith("worker-")).length : null;
}

/** What the supervisor holds, as the kernel sees it, once it has stayed the same for a few seconds. */
export async function footprintAtRest({ client, status: { pid } }) {
  let counts;
  for (let unchanged = 0; unchanged < 15; await sleep(200)) {
    const { workers, warmCount, activeCount, queuedCount, sessionCount } = await client.call("status");
    const warm = workers.find(({ state }) => state === "warm");
    const now = JSON.stringify({
      descriptors: readdirSync(`/proc/${pid}/fd`).length,
      children: readdirSync("/proc").filter((name) => parentOf(name) === pid).length,
      cgroups: warm && countCgroups(warm.pid),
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
