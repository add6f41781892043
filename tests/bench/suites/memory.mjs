import { readFileSync } from "node:fs";
import { median } from "../lib/measure.mjs";

const megabytes = (text, field) => Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(text)[1]) / 1024;

export default async function memory({ client }, report) {
  if (process.getuid() !== 0) return console.log("\nOnly root can read a worker's memory, so it is not measured.");
  const { workers } = await client.call("status");
  const sizes = workers
    .filter(({ state }) => state === "warm")
    .map(
      ({ pid }) =>
        megabytes(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"), "Private_Dirty") +
        megabytes(readFileSync(`/proc/${pid}/status`, "utf8"), "VmPTE"),
    );
  report.figures("Private memory, with page tables", "MB", { "a warm worker": median(sizes) });
}
