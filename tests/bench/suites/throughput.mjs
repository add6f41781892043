import { availableParallelism } from "node:os";
import { newContextRunner, runInNewIsolate } from "../lib/isolated_vm.mjs";
import { interleaved, median, summarize, throughput } from "../lib/measure.mjs";
import { filterOn } from "../lib/workloads.mjs";

const ISOLATE = "isolated-vm, new isolate";
const CONTEXT = "isolated-vm, new context";

export default async function saturated({ client }, report) {
  const lanes = (makeRunner) => Array.from({ length: 4 * availableParallelism() }, () => filterOn(makeRunner()));
  const contenders = {
    sandboxd: lanes(() => (code, data) => client.run(code, data)),
    [CONTEXT]: lanes(newContextRunner),
    [ISOLATE]: lanes(() => runInNewIsolate),
  };
  const rates = summarize(await interleaved(contenders, 5, (jobs) => throughput(jobs, 1000)), median);
  report.figures("Saturated throughput", "jobs a second", rates);
  report.target("against a new isolate", rates.sandboxd / rates[ISOLATE], { atLeast: 1.2 });
  report.target("against a new context", rates.sandboxd / rates[CONTEXT]);
}
