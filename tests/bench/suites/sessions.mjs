import { availableParallelism } from "node:os";
import { newContextRunner } from "../lib/isolated_vm.mjs";
import { interleaved, median, summarize, throughput } from "../lib/measure.mjs";
import { filterOn } from "../lib/workloads.mjs";

const CONTEXT = "isolated-vm, new context";

export default async function sessions({ client }, report) {
  const opened = await Promise.all(
    Array.from({ length: 4 * availableParallelism() }, () => client.call("session.open")),
  );
  const contenders = {
    "sandboxd, in sessions": opened.map(({ session }) => filterOn((code, data) => client.run(code, data, { session }))),
    [CONTEXT]: opened.map(() => filterOn(newContextRunner())),
  };
  const rates = summarize(await interleaved(contenders, 5, (jobs) => throughput(jobs, 1000)), median);
  for (const { session } of opened) await client.call("session.close", { session });
  report.figures("Saturated throughput in sessions", "jobs a second", rates);
  report.target("against a new context", rates["sandboxd, in sessions"] / rates[CONTEXT]);
}
