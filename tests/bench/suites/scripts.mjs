// Jobs in which the script's own work is what takes the time.

import { execFileSync } from "node:child_process";
import { Arena, everyContender } from "../contenders/index.mjs";
import { HEAVY_SCRIPTS } from "../lib/heavy_scripts.mjs";
import { interleaved, median, summarize, timeOnce } from "../lib/measure.mjs";
import { checked, workloadOf } from "../lib/workloads.mjs";

const NODE = "plain Node";

/** The script runs cold in a new process, as a job does. The process's start is not timed. */
async function timeInPlainNode(workload) {
  let tookMs;
  const run = (code) => {
    const timed = `const start = performance.now();
      const value = (${code})();
      const ms = performance.now() - start;
      console.log(JSON.stringify({ value, ms }));`;
    const { value, ms } = JSON.parse(execFileSync(process.execPath, ["-e", timed], { env: {} }));
    tookMs = ms;
    return value;
  };
  await checked(NODE, run, workload)();
  return tookMs;
}

export default async function scripts(daemon, report) {
  for (const [title, script] of Object.entries(HEAVY_SCRIPTS)) {
    await using arena = new Arena();
    const workload = workloadOf(script);
    const jobs = await arena.jobs(everyContender(daemon), workload, { timeoutMs: 120_000 });
    const { sandboxd, ...rivals } = summarize(jobs, (job) => () => timeOnce(job));
    // The two sides of the target take their turns next to each other.
    const timers = { sandboxd, [NODE]: () => timeInPlainNode(workload), ...rivals };
    const times = summarize(await interleaved(timers, 5, (time) => time(), 4000), median);
    report.compare(title, "ms", times, { against: NODE, atMost: 1.2 });
  }
}
