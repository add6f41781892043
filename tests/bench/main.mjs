import { readdirSync } from "node:fs";
import { availableParallelism, cpus, release } from "node:os";
import { Report } from "./lib/report.mjs";
import { startDaemon } from "./lib/sandboxd.mjs";

const known = readdirSync(new URL("suites", import.meta.url)).map((file) => file.replace(".mjs", ""));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

const daemon = await startDaemon();
const report = new Report();
try {
  const { v8, confinement, warnings } = daemon.status;
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Linux ${release()}`);
  console.log(`V8 ${v8} in sandboxd, ${process.versions.v8} in Node`);
  console.log(`confinement: ${JSON.stringify(confinement)}`);
  for (const warning of warnings) console.log(`NOT FULLY CONFINED, so these figures flatter sandboxd: ${warning}`);
  for (const name of chosen) await (await import(`./suites/${name}.mjs`)).default(daemon, report);
} finally {
  await daemon.stop();
}
process.exit(report.missed > 0 ? 1 : 0);
