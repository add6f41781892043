import { Arena, everyContender } from "../contenders/index.mjs";
import { blockingNewContext, newContext } from "../contenders/isolated_vm.mjs";
import { REWOUND, rewoundOn } from "../contenders/sandboxd.mjs";
import { interleaved, latencies, mean, median, summarize, tail } from "../lib/measure.mjs";
import { filter } from "../lib/workloads.mjs";

export default async function latency(daemon, report) {
  await using arena = new Arena();
  const jobs = await arena.jobs(
    everyContender(daemon).toSpliced(1, 1, rewoundOn(daemon), newContext, blockingNewContext),
    filter,
  );

  const paced = await interleaved(jobs, 5, (job) => latencies(job, 200, 5, 1500));
  const against = newContext.name;
  report.compare(
    "median latency, one job every 5 ms",
    "ms",
    summarize(paced, median),
    { against, atMost: 0.5 },
    { of: REWOUND, against },
  );
  report.compare("99th percentile, one job every 5 ms", "ms", summarize(paced, tail), { against, atMost: 1 });

  // The mean, since a median would hide the jobs that wait for a fork.
  const unpaced = await interleaved(jobs, 5, (job) => latencies(job, Infinity, 0, 500));
  report.compare(
    "mean latency, back to back",
    "ms",
    summarize(unpaced, mean),
    { against },
    { of: REWOUND, against, atMost: 0.4 },
  );
}
