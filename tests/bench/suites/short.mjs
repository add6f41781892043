// The heavy scripts, cut so short that compiling and the first touch of memory are much of their time.

import { newContext } from "../contenders/isolated_vm.mjs";
import { sandboxdOn } from "../contenders/sandboxd.mjs";
import { HEAVY_SCRIPTS } from "../lib/heavy_scripts.mjs";
import { summarize } from "../lib/measure.mjs";
import { workloadOf } from "../lib/workloads.mjs";
import { NODE, timeScript } from "./scripts.mjs";

export default async function short(daemon, report) {
  const all = [];
  for (const [title, [script, , size]] of Object.entries(HEAVY_SCRIPTS)) {
    all.push(await timeScript([sandboxdOn(daemon), newContext], workloadOf(script, size), 11));
    report.figures(`${title}, cut short`, "ms", all.at(-1));
  }
  const means = Object.keys(all[0]).map((name) => [name, all.map((times) => times[name])]);
  const geometric = (times) => times.reduce((product, time) => product * time) ** (1 / times.length);
  const times = summarize(Object.fromEntries(means), geometric);
  report.compare("computations of about 20 ms", "ms", times, { against: NODE, atMost: 1.4 });
}
