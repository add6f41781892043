import { readFileSync } from "node:fs";

/** A size that the kernel lists in /proc/PID/FILE, in MB. */
export function megabytesOf(pid, file, field) {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/${file}`, "utf8"))[1]) / 1024;
}
