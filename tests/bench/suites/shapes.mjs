import { checkAnswers, interleaved, latencies, median, summarize } from "../lib/measure.mjs";
import { filter, filterOn } from "../lib/workloads.mjs";

const CALLS = 200;
const TOOL_LOOP = `async () => { for (let n = 0; n < ${CALLS}; n++) await tools.echo(n); }`;

const AWAITING = "const rows = await Promise.resolve(data);\nrows.filter((row) => row.risk > 90)";
const TYPESCRIPT = `interface Row { name: string; risk: number }
const isRisky = (row: Row): boolean => row.risk > 90;
(data as Row[]).filter(isRisky)`;

export default async function shapes({ client }, report) {
  const plain = filterOn((code, data) => client.run(code, data));
  const contenders = {
    function: plain,
    "script with top-level await": () => client.run(AWAITING, filter.data),
    TypeScript: () => client.run(TYPESCRIPT, filter.data),
  };
  await checkAnswers(contenders, filter.expected);
  const medians = summarize(await interleaved(contenders, 3, (job) => latencies(job, 100, 5)), median);
  report.figures("Median latency by the shape of the code", "ms", medians);
  report.target("top-level await, ms more", medians["script with top-level await"] - medians.function, { atMost: 2 });
  report.target("TypeScript, ms more", medians.TypeScript - medians.function, { atMost: 10 });

  // Once the warm workers are used up, back-to-back jobs each pay for a whole cycle: fork, job and exit.
  const cycle = async () => (await latencies(plain, 200, 0)).reduce((sum, time) => sum + time) / 200;
  const roundTrip = async () =>
    (await latencies(() => client.run(TOOL_LOOP, null, { tools: ["echo"] }), 1, 0))[0] / CALLS;
  const costs = summarize(
    await interleaved({ "tool round trip": roundTrip, "trivial job's cycle": cycle }, 5, (measure) => measure()),
    median,
  );
  report.figures("A tool call", "ms", costs);
  report.target("against a cycle", costs["tool round trip"] / costs["trivial job's cycle"], { atMost: 0.25 });
}
