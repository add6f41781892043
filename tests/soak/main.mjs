import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Client, startDaemon } from "../bench/lib/sandboxd.mjs";
import * as faults from "./faults.mjs";
import { footprintAtRest } from "./footprint.mjs";
import * as jobs from "./jobs.mjs";
import { Ledger } from "./ledger.mjs";
import { seeded } from "./random.mjs";

const CLIENTS = 8;
const LANES_OF_A_CLIENT = 3;
const LONGEST_SILENCE_MS = 120_000;
// SQLite's page cache fills as the history grows, and malloc keeps a little.
const MEMORY_TOLERANCE_MB = 8;

const { values } = parseArgs({
  options: { jobs: { type: "string", default: "200000" }, seed: { type: "string", default: "1" } },
});
const ledger = new Ledger();
const daemon = await startDaemon(["log.level=error"]);
const clients = await Promise.all(Array.from({ length: CLIENTS }, () => Client.connect(daemon.socket)));

async function runLane(client, name, isDone) {
  const random = seeded(values.seed, name);
  for (let serial = 0; !isDone(); serial++) {
    const watchdog = setTimeout(() => {
      throw new Error(`job ${name}-${serial} got no outcome`);
    }, LONGEST_SILENCE_MS);
    await jobs.KINDS[random.choose(jobs.WEIGHTS)]({ client, ledger, random, token: `${name}-${serial}` });
    clearTimeout(watchdog);
  }
}

async function causeFaults(isDone) {
  const random = seeded(values.seed, "faults");
  while (!isDone()) {
    const kind = random.choose(faults.WEIGHTS);
    ledger.count(kind);
    await faults.KINDS[kind]({ daemon, ledger, random });
    await sleep(random.below(100));
  }
}

function runJobs(phase, isDone) {
  const lanes = clients.flatMap((client) => Array(LANES_OF_A_CLIENT).fill(client));
  return Promise.all(lanes.map((client, index) => runLane(client, `${phase}${index}`, isDone)));
}

try {
  // The first jobs open the history and make the workspaces' folder.
  await runJobs("warm", () => ledger.jobs >= 300);
  const before = await footprintAtRest(daemon);
  const start = performance.now();
  const isDone = () => ledger.jobs >= 300 + Number(values.jobs) || ledger.problems.length > 20;
  await Promise.all([runJobs("lane", isDone), causeFaults(isDone)]);
  const seconds = (performance.now() - start) / 1000;
  const after = await footprintAtRest(daemon);

  if (after.counts !== before.counts) ledger.problems.push("the supervisor does not hold what it began with");
  if (after.memoryMb > before.memoryMb + MEMORY_TOLERANCE_MB) ledger.problems.push("the supervisor's memory grew");
  console.log(`seed ${values.seed}: ${ledger.jobs} jobs in ${seconds.toFixed(0)} s`);
  console.log("outcomes:", JSON.stringify(ledger.outcomes));
  console.log("faults:  ", JSON.stringify(ledger.faults));
  for (const [when, { counts, memoryMb }] of Object.entries({ before, after })) {
    console.log(`${`${when}:`.padEnd(9)} ${counts}, ${memoryMb.toFixed(1)} MB`);
  }
} finally {
  for (const client of clients) client.close();
  await daemon.stop();
}
for (const problem of ledger.problems) console.error(`PROBLEM: ${problem}`);
process.exit(ledger.problems.length > 0 ? 1 : 0);
