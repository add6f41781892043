import { interleaved, latencies, mean, median, summarize } from "../lib/measure.mjs";
import { checked, filter } from "../lib/workloads.mjs";

const CALLS = 200;
const TOOL_LOOP = `async () => { for (let n = 0; n < ${CALLS}; n++) await tools.echo(n); }`;

const AWAITING = "const rows = await Promise.resolve(data);\nrows.filter((row) => row.risk > 90)";
const TYPESCRIPT = `interface Row { name: string; risk: number }
const isRisky = (row: Row): boolean => row.risk > 90;
(data as Row[]).filter(isRisky)`;

export default async function shapes({ client }, report) {
  const jobOf = (code) => checked("sandboxd", (...job) => client.run(...job), { ...filter, code });
  const plain = jobOf(filter.code);
  const contenders = { function: plain, "top-level await": jobOf(() => AWAITING), TypeScript: jobOf(() => TYPESCRIPT) };
  const medians = summarize(await interleaved(contenders, 3, (job) => latencies(job, 100, 5)), median);
  report.figures("median latency by the shape of the code", "ms", medians);
  report.target("top-level await, ms more than a function", medians["top-level await"] - medians.function, {
    atMost: 2,
  });
  report.target("TypeScript, ms more than a function", medians.TypeScript - medians.function, { atMost: 10 });

  // Once the warm workers are used up, back-to-back jobs each pay for a whole cycle: fork, job and exit.
  const cycle = async () => mean(await latencies(plain, 200, 0));
  const roundTrip = async () =>
    (await latencies(() => client.run(TOOL_LOOP, null, { tools: ["echo"] }), 1, 0))[0] / CALLS;
  const costs = summarize(
    await interleaved({ "tool round trip": roundTrip, "trivial job's cycle": cycle }, 5, (measure) => measure()),
    median,
  );
  report.figures("a tool call", "ms", costs);
  report.target(
    "a tool's round trip, against a trivial job's cycle",
    costs["tool round trip"] / costs["trivial job's cycle"],
    { atMost: 0.25 },
  );
}
