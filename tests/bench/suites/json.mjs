import { Arena, everyContender } from "../contenders/index.mjs";
import { newContext } from "../contenders/isolated_vm.mjs";
import { interleaved, median, summarize, timeOnce } from "../lib/measure.mjs";
import { grouping, ROOMY } from "../lib/workloads.mjs";

export default async function json(daemon, report) {
  await using arena = new Arena();
  const jobs = await arena.jobs(everyContender(daemon), grouping(10), ROOMY);
  const times = summarize(await interleaved(jobs, 9, timeOnce, 5000), median);
  report.compare("filter and group 10 MB of JSON", "ms", times, { against: newContext.name, atMost: 0.85 });
}
