import { setTimeout as sleep } from "node:timers/promises";
import { median } from "../lib/measure.mjs";
import { megabytesOf } from "../lib/proc.mjs";

export default async function memory({ client }, report) {
  if (process.getuid() !== 0) return report.note("Only root can read a worker's memory, so it is not measured.");
  // Lets the pool fill.
  await sleep(500);
  const { workers } = await client.call("status");
  const sizes = workers
    .filter(({ state }) => state === "warm")
    .map(({ pid }) => megabytesOf(pid, "smaps_rollup", "Private_Dirty") + megabytesOf(pid, "status", "VmPTE"));
  report.target("private memory of a warm worker, with page tables, in MB", median(sizes), { atMost: 2 });
}
