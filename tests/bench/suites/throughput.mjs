import { availableParallelism } from "node:os";
import { Arena, everyContender } from "../contenders/index.mjs";
import { newContext, newIsolate } from "../contenders/isolated_vm.mjs";
import { quickjs } from "../contenders/quickjs/index.mjs";
import { REWOUND, rewoundOn } from "../contenders/sandboxd.mjs";
import { interleaved, median, summarize, throughput } from "../lib/measure.mjs";
import { filter } from "../lib/workloads.mjs";

/** Each contender's jobs a second, with every core busy. */
export async function saturate(contenders) {
  await using arena = new Arena();
  const lanes = await arena.lanes(contenders, filter, { count: 4 * availableParallelism() });
  return summarize(await interleaved(lanes, 5, (jobs) => throughput(jobs, 1000)), median);
}

export default async function saturated(daemon, report) {
  const rates = await saturate(everyContender(daemon).toSpliced(1, 0, rewoundOn(daemon)));
  const targets = [
    { against: newIsolate.name, atLeast: 2 },
    { against: newContext.name },
    { of: REWOUND, against: newContext.name, atLeast: 3 },
    { of: REWOUND, against: quickjs.name, atLeast: 1 },
  ];
  report.compare("saturated throughput", "jobs/s", rates, ...targets);
}
