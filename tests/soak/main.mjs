import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Client, startDaemon } from "../bench/lib/sandboxd.mjs";
import { startServer } from "../network/support/servers.mjs";
import * as faults from "./faults.mjs";
import { cgroupTreeOf, footprintAtRest } from "./footprint.mjs";
import * as jobs from "./jobs.mjs";
import { Ledger } from "./ledger.mjs";
import { seeded } from "./random.mjs";

const CLIENTS = 8;
const LANES_OF_A_CLIENT = 3;
const LONGEST_SILENCE_MS = 120_000;
const PROGRESS_EVERY_MS = 30_000;
// SQLite's page cache fills as the history grows, and the last minute's figures are kept.
// A sanitized daemon holds on to what it frees, and reports its own leaks.
const MEMORY_TOLERANCE_MB = process.env.SANDBOXD_SANITIZED_BIN ? Infinity : 4;

const { values } = parseArgs({
  options: { jobs: { type: "string", default: "200000" }, seed: { type: "string", default: "1" } },
});
const ledger = new Ledger();
const folder = mkdtempSync(join(tmpdir(), "sandboxd-soak-"));
const configFile = join(folder, "sandboxd.toml");
writeFileSync(configFile, "");
// Only root can count the descriptors of a process that cannot dump core.
const settings = ["log.level=error", "pool.queue_timeout=8s", "confinement.core_dumps=true"];
settings.push("http.ping_interval=500ms");
const { origin, requests } = await startServer();
setInterval(() => (requests.length = 0), 1000).unref();
const rules = { users: `[${process.getuid()}, "@remote"]`, allow: origin, allow_private: "127.0.0.1" };
settings.push(...Object.entries(rules).map(([key, value]) => `networks.soak.${key}=${value}`));
const daemon = await startDaemon(settings, ["--config", configFile], { isRemote: true });
const cgroupTree = cgroupTreeOf(daemon);
const clients = await Promise.all(
  Array.from({ length: CLIENTS }, (_, index) =>
    index % 2 === 0 ? Client.connect(daemon.socket) : Client.connectByUrl(daemon.status.url, daemon.token),
  ),
);

async function watched(name, work) {
  const watchdog = setTimeout(() => {
    throw new Error(`${name} got no answer`);
  }, LONGEST_SILENCE_MS);
  await work;
  clearTimeout(watchdog);
}

const runJob = (kind, client, random, token) =>
  watched(`job ${token}`, jobs.KINDS[kind]({ client, ledger, random, token, origin }));

async function runLane(client, name, isDone) {
  const random = seeded(values.seed, name);
  for (let serial = 0; !isDone(); serial++) {
    await runJob(random.choose(jobs.WEIGHTS), client, random, `${name}-${serial}`);
  }
}

const missingKinds = () => Object.keys(jobs.KINDS).filter((kind) => !ledger.kinds[kind]);

// However short a run is, it goes on until each has been done.
const missingFaults = () => Object.keys(faults.WEIGHTS).filter((kind) => !ledger.faults[kind]);

async function causeFaults(isDone) {
  const random = seeded(values.seed, "faults");
  while (!isDone()) {
    const missing = random.below(4) === 0 ? missingFaults() : [];
    const kind = missing[random.below(missing.length)] ?? random.choose(faults.WEIGHTS);
    const wasDone = faults.KINDS[kind]({ daemon, ledger, random, configFile });
    await watched(`the fault ${kind}`, wasDone);
    if (await wasDone) ledger.count(kind);
    await sleep(random.below(100));
  }
}

function runJobs(phase, isDone) {
  const lanes = clients.flatMap((client) => Array(LANES_OF_A_CLIENT).fill(client));
  return Promise.all(lanes.map((client, index) => runLane(client, `${phase}${index}`, isDone)));
}

try {
  // The first jobs start templates, open the history and make the workspaces' folder. A reload retires tenants' workers.
  for (const profile of [{ language: "python" }, { language: "shell" }, { profile: "data" }]) {
    const isStarted = async () => (await daemon.client.call("execute", { code: "1", ...profile })).ok;
    for (let tries = 0; tries < 20 && !(await isStarted());) tries++;
  }
  await runJobs("warm", () => ledger.jobs >= 300);
  await daemon.client.call("reload");
  const before = await footprintAtRest(daemon, cgroupTree);
  const start = performance.now();
  setInterval(() => console.error(`${ledger.jobs} of ${values.jobs} jobs`), PROGRESS_EVERY_MS).unref();
  const isDone = () =>
    (ledger.jobs >= 300 + Number(values.jobs) && missingFaults().length === 0) || ledger.problems.length > 20;
  const run = Promise.all([runJobs("lane", isDone), causeFaults(isDone)]);
  await faults.noteStoppedJobs({ daemon, ledger }, run);
  // In a short run, a rare kind may not be drawn, or a fault may hit each of its few jobs.
  for (const kind of missingKinds()) await runJob(kind, clients[0], seeded(values.seed, kind), kind);
  writeFileSync(configFile, "");
  await daemon.client.call("reload");
  const seconds = (performance.now() - start) / 1000;
  const after = await footprintAtRest(daemon, cgroupTree);

  if (after.counts !== before.counts) ledger.problems.push("the supervisor does not hold what it began with");
  if (after.memoryMb > before.memoryMb + MEMORY_TOLERANCE_MB) ledger.problems.push("the supervisor's memory grew");
  console.log(`seed ${values.seed}: ${ledger.jobs} jobs in ${seconds.toFixed(0)} s`);
  for (const kind of missingKinds()) ledger.problems.push(`no ${kind} job went well`);
  console.log("outcomes:", JSON.stringify(ledger.outcomes));
  console.log("faults:  ", JSON.stringify(ledger.faults));
  for (const [when, { counts, memoryMb }] of Object.entries({ before, after })) {
    console.log(`${`${when}:`.padEnd(9)} ${counts}, ${memoryMb.toFixed(1)} MB`);
  }
} finally {
  for (const client of clients) client.close();
  await daemon.stop();
  rmSync(folder, { recursive: true });
}
if (cgroupTree && existsSync(cgroupTree)) ledger.problems.push("the daemon stopped, and left its cgroups");
for (const problem of ledger.problems) console.error(`PROBLEM: ${problem}`);
process.exit(ledger.problems.length > 0 ? 1 : 0);
