// Time and memory must grow linearly with the data.

import { interleaved, median, summarize, timeOnce } from "../lib/measure.mjs";
import { megabytesOf } from "../lib/proc.mjs";
import { startDaemon } from "../lib/sandboxd.mjs";
import { checked, grouping, ROOMY } from "../lib/workloads.mjs";

const SIZES_MB = [1, 10, 50];
// From one size to the next, the cost of each MB stays level if growth is linear, and is 5 or 10 times if quadratic.
const STEEPEST = 2;

/** A daemon for this size alone, since a process's peak never falls. */
async function sampler(megabytes, cleanup) {
  const { client, pid } = cleanup.adopt(await startDaemon(), (daemon) => daemon.stop());
  const restingMb = megabytesOf(pid, "status", "VmRSS");
  let outcome;
  const run = async (code, data) => {
    outcome = await client.call("execute", { code, data, limits: ROOMY });
    return outcome.value ?? outcome.error;
  };
  const job = checked("sandboxd", run, grouping(megabytes));
  return async () => {
    const [time] = await timeOnce(job);
    return { time, supervisor: megabytesOf(pid, "status", "VmHWM") - restingMb, worker: outcome.stats.peakMemoryMb };
  };
}

export default async function growth(_daemon, report) {
  await using cleanup = new AsyncDisposableStack();
  const samplers = {};
  for (const megabytes of SIZES_MB) samplers[`${megabytes} MB`] = await sampler(megabytes, cleanup);
  const samples = await interleaved(samplers, 5, (sample) => sample());

  for (const [field, title, unit] of [
    ["time", "time", "ms"],
    ["supervisor", "the supervisor's peak memory", "MB"],
    ["worker", "the worker's peak memory", "MB"],
  ]) {
    const costs = summarize(samples, (taken) => median(taken.map((sample) => sample[field])));
    const rates = Object.values(costs).map((cost, at) => cost / SIZES_MB[at]);
    const steepest = Math.max(...rates.slice(1).map((rate, at) => rate / rates[at]));
    report.figures(`${title} by the size of the data`, unit, costs);
    report.target(`${title} for each MB of data, against the size before`, steepest, { atMost: STEEPEST });
  }
}
