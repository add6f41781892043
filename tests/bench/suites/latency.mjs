import { blockingNewContextRunner, newContextRunner, runInNewIsolate } from "../lib/isolated_vm.mjs";
import { checkAnswers, interleaved, latencies, median, percentile, summarize } from "../lib/measure.mjs";
import { filter, filterOn } from "../lib/workloads.mjs";

const CONTEXT = "isolated-vm, new context";

export default async function latency({ client }, report) {
  const contenders = {
    sandboxd: filterOn((code, data) => client.run(code, data)),
    [CONTEXT]: filterOn(newContextRunner()),
    [`${CONTEXT}, blocking`]: filterOn(blockingNewContextRunner()),
    "isolated-vm, new isolate": filterOn(runInNewIsolate),
  };
  await checkAnswers(contenders, filter.expected);
  const paced = await interleaved(contenders, 5, (job) => latencies(job, 200, 5));

  const medians = summarize(paced, median);
  report.figures("Median latency, one job every 5 ms", "ms", medians);
  report.target("against a new context", medians.sandboxd / medians[CONTEXT], { atMost: 0.75 });

  const tails = summarize(paced, (times) => percentile(times, 0.99));
  report.figures("99th percentile, the same", "ms", tails);
  report.target("against a new context", tails.sandboxd / tails[CONTEXT]);
}
