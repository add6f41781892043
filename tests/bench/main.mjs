import { accessSync, constants, writeFileSync } from "node:fs";
import { availableParallelism, cpus, release } from "node:os";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { chart } from "./lib/chart.mjs";
import { markdown } from "./lib/markdown.mjs";
import { Report } from "./lib/report.mjs";
import { startDaemon } from "./lib/sandboxd.mjs";
import manifest from "./package.json" with { type: "json" };

// In the order of the tables.
const SUITES =
  "latency neighbours stalls disk throughput tenants parts sessions json scripts short memory growth shapes builtins network remote profiles sql charts languages".split(
    " ",
  );

function readArguments() {
  try {
    const { values, positionals } = parseArgs({ options: { chart: { type: "string" } }, allowPositionals: true });
    const unknown = positionals.find((name) => !SUITES.includes(name));
    if (unknown) throw new Error(`There is no suite "${unknown}".`);
    if (values.chart) accessSync(dirname(values.chart), constants.W_OK);
    return { chartFile: values.chart, suites: positionals.length > 0 ? positionals : SUITES };
  } catch (error) {
    console.error(`${error.message}\nUsage: scripts/bench [--chart FILE] [SUITE…]\nSuites: ${SUITES.join(", ")}`);
    process.exit(2);
  }
}

function describeSetting({ v8, confinement, warnings }, report) {
  const rivals = Object.entries(manifest.dependencies).map((rival) => rival.join(" "));
  report.note(`${availableParallelism()} cores of ${cpus()[0].model}, Linux ${release()}.`);
  report.note(`V8 ${v8} in sandboxd and ${process.versions.v8} in Node; ${rivals.join(", ")}.`);
  report.note(`Confinement: \`${JSON.stringify(confinement)}\`.`);
  for (const warning of warnings) report.note(`NOT FULLY CONFINED, so these figures flatter sandboxd: ${warning}`);
}

const { chartFile, suites } = readArguments();
const daemon = await startDaemon();
const report = new Report();
let hasFailed = false;
describeSetting(daemon.status, report);
for (const name of suites) {
  try {
    await (await import(`./suites/${name}.mjs`)).default(daemon, report);
  } catch (error) {
    hasFailed = true;
    console.error(error);
    report.note(`THE SUITE ${name} FAILED: ${error.message}`);
  }
}
await daemon.stop();
console.log(`\n${markdown(report)}`);
if (chartFile) writeFileSync(chartFile, chart(report));
process.exit(hasFailed || report.hasMiss ? 1 : 0);
