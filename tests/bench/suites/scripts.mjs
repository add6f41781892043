// Jobs in which the script's own work is what takes the time.

import { execFileSync } from "node:child_process";
import { Arena, everyContender } from "../contenders/index.mjs";
import { deno } from "../contenders/deno/index.mjs";
import { newContext } from "../contenders/isolated_vm.mjs";
import { sandboxdOn } from "../contenders/sandboxd.mjs";
import { HEAVY_SCRIPTS, scatterInWasm } from "../lib/heavy_scripts.mjs";
import { interleaved, median, summarize, timeOnce } from "../lib/measure.mjs";
import { checked, workloadOf } from "../lib/workloads.mjs";

export const NODE = "plain Node";

/** The script runs cold in a new process, as a job does. The process's start is not timed. */
async function timeInPlainNode(workload) {
  let tookMs;
  const run = (code, data) => {
    const timed = `const start = performance.now();
      const value = (${code})(${data});
      const ms = performance.now() - start;
      console.log(JSON.stringify({ value, ms }));`;
    const { value, ms } = JSON.parse(execFileSync(process.execPath, ["-e", timed], { env: {} }));
    tookMs = ms;
    return value;
  };
  await checked(NODE, run, workload)();
  return tookMs;
}

/** Each contender's median, and plain Node's. */
export async function timeScript(contenders, workload, rounds) {
  await using arena = new Arena();
  const jobs = await arena.jobs(contenders, workload, { timeoutMs: 120_000 });
  const { sandboxd, ...rivals } = summarize(jobs, (job) => () => timeOnce(job));
  // The two sides of the target take their turns next to each other.
  const timers = { sandboxd, [NODE]: () => timeInPlainNode(workload), ...rivals };
  return summarize(await interleaved(timers, rounds, (time) => time(), 4000), median);
}

export default async function scripts(daemon, report) {
  for (const [title, [script, size]] of Object.entries(HEAVY_SCRIPTS)) {
    const times = await timeScript(everyContender(daemon), workloadOf(script, size), 5);
    report.compare(title, "ms", times, { against: NODE, atMost: 1.2 });
  }
  const times = await timeScript([sandboxdOn(daemon), newContext, deno], workloadOf(scatterInWasm, 8000), 5);
  report.compare("a hot WebAssembly loop", "ms", times, { against: NODE, atMost: 1.3 });
}
