import { readFileSync } from "node:fs";

/** A size that the kernel lists in /proc/PID/FILE, in MB. */
export function megabytesOf(pid, file, field) {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))[1]) / 1024;
}

/** The CPU time of a process's first thread; 0 if it has gone. */
export function threadMicroseconds(pid) {
  try {
    return Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1000;
  } catch {
    return 0;
  }
}

/** The CPU time of all its threads, and of the children that it has reaped. */
export function processMicroseconds(pid) {
  const TICK = 10_000;
  const [user, system, childUser, childSystem] = readFileSync(`/proc/${pid}/stat`, "utf8")
    .split(" ")
    .slice(13)
    .map(Number);
  return { own: (user + system) * TICK, children: (childUser + childSystem) * TICK };
}
