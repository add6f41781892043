// Each part's CPU time for a job. The supervisor's loop and a template each have one thread, so each sets a ceiling.

import { availableParallelism } from "node:os";
import { Arena } from "../contenders/index.mjs";
import { rewoundOn, sandboxdOn } from "../contenders/sandboxd.mjs";
import { throughput } from "../lib/measure.mjs";
import { processMicroseconds, threadMicroseconds } from "../lib/proc.mjs";
import { filter } from "../lib/workloads.mjs";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const LOOP = "the supervisor's loop";
const TEMPLATES = "templates";

async function microsecondsSoFar({ client, pid }) {
  const { templates, workers } = await client.call("status");
  const { own, children } = processMicroseconds(pid);
  const loop = threadMicroseconds(pid);
  return {
    workers: children + sum(workers.map((worker) => threadMicroseconds(worker.pid))),
    [TEMPLATES]: sum(templates.map((template) => threadMicroseconds(template.pid))),
    [LOOP]: loop,
    "its other threads": own - loop,
    "the client": sum(Object.values(process.cpuUsage())),
  };
}

export default async function parts(daemon, report) {
  for (const contender of [sandboxdOn(daemon), rewoundOn(daemon)]) {
    await using arena = new Arena();
    const lanes = (await arena.lanes([contender], filter, { count: 4 * availableParallelism() }))[contender.name];
    await throughput(lanes, 500);
    let jobs = 0;
    const before = await microsecondsSoFar(daemon);
    await throughput(
      lanes.map((job) => () => (jobs++, job())),
      3000,
    );
    const after = await microsecondsSoFar(daemon);
    const each = Object.fromEntries(
      Object.keys(after).map((part) => [part, Math.max(after[part] - before[part], 0) / jobs]),
    );
    report.figures(`${contender.name}: CPU time for a job, saturated`, "µs", each);
    const ofDaemon = sum(Object.values(each)) - each["the client"];
    const ceilings = { [LOOP]: ofDaemon / each[LOOP] };
    if (each[TEMPLATES] > 1) ceilings["one template"] = ofDaemon / each[TEMPLATES];
    report.figures(`${contender.name}: the cores at which a part would be full`, "cores", ceilings);
  }
}
