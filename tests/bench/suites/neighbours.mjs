// One tenant's trivial jobs, while others keep an endless loop and a memory hog running for each core.

import { rejects } from "node:assert";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Arena, everyContender } from "../contenders/index.mjs";
import { newContext } from "../contenders/isolated_vm.mjs";
import { interleaved, latencies, median, summarize, tail } from "../lib/measure.mjs";
import { filter } from "../lib/workloads.mjs";

const HOSTILE = ["() => { for (;;); }", "() => { for (const kept = []; ; ) kept.push(Array(10_000).fill(0.5)); }"];
const LIMITS = { timeoutMs: 500, memoryMb: 64 };

async function latenciesBeside({ job, neighbours, overLimit }) {
  let isOver = false;
  const pester = async (run, index) => {
    while (!isOver) await rejects(run(HOSTILE[index % HOSTILE.length], null), ({ message }) => overLimit.test(message));
  };
  const measure = async () => {
    await sleep(100);
    return latencies(job, Infinity, 5, 1500).finally(() => (isOver = true));
  };
  const [times] = await Promise.all([measure(), ...neighbours.map(pester)]);
  return times;
}

export default async function neighbours(daemon, report) {
  await using arena = new Arena();
  const hostile = { count: HOSTILE.length * availableParallelism(), limits: LIMITS, tenant: "hostile" };
  const scenes = {};
  for (const contender of everyContender(daemon)) {
    const { name, overLimit } = contender;
    if (!overLimit) {
      report.note(`${name} is not run beside hostile neighbours: it enforces no limit on time or memory.`);
      continue;
    }
    const { [name]: job } = await arena.jobs([contender], filter);
    scenes[name] = { job, neighbours: await arena.runners(contender, hostile), overLimit };
  }
  const times = await interleaved(scenes, 4, latenciesBeside);
  const against = newContext.name;
  report.compare("median latency beside hostile neighbours", "ms", summarize(times, median), { against });
  report.compare("99th percentile beside hostile neighbours", "ms", summarize(times, tail), { against });
}
