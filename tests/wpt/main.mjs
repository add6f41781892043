// Of the web-platform tests that this Node passes, counts those that a job passes: node main.mjs CHECKOUT [AREA…]
// Each miss goes to stderr.

import { spawnSync } from "node:child_process";
import { startDaemon } from "../bench/lib/sandboxd.mjs";
import { AREAS, load, runTest, testsIn } from "./tests.mjs";

const TIMEOUT_MS = 600_000;

const [root, ...chosen] = process.argv.slice(2);
if (!root) {
  console.error(`Usage: scripts/wpt CHECKOUT [AREA…]\nAreas: ${AREAS.join(", ")}`);
  process.exit(2);
}

function onNode(test) {
  const code = `const fs = require("fs");
    (${runTest})(JSON.parse(fs.readFileSync(0))).then((results) => {
      fs.writeFileSync(3, JSON.stringify(results));
      process.exit();
    })`;
  const stdio = ["pipe", "ignore", "ignore", "pipe"];
  const options = { input: JSON.stringify(test), stdio, encoding: "utf8", maxBuffer: Infinity, timeout: TIMEOUT_MS };
  return JSON.parse(spawnSync(process.execPath, ["-e", code], options).output[3] || "[]");
}

const daemon = await startDaemon(["pool.queue_timeout=10m"]);
const total = { passed: 0, expected: 0 };
const row = (name, { passed, expected }) =>
  console.log(`| ${name} | ${expected} | ${passed} | ${((100 * passed) / expected).toFixed(1)}% |`);

console.log("| tests | Node passes | of which a job passes | share |\n| --- | --- | --- | --- |");
for (const area of chosen.length > 0 ? chosen : AREAS) {
  const count = { passed: 0, expected: 0 };
  for (const path of testsIn(root, area)) {
    const test = load(root, path);
    const expected = new Set(onNode(test).flatMap(([name, failure]) => (failure === null ? [name] : [])));
    if (expected.size === 0) continue;
    const limits = { timeoutMs: TIMEOUT_MS, cpuMs: TIMEOUT_MS, memoryMb: 512, maxResultBytes: 2 ** 23 };
    const { value, error } = await daemon.client.call("execute", { code: `${runTest}`, data: test, limits });
    const failures = new Map(value ?? []);
    for (const name of expected) {
      if (failures.get(name) === null) count.passed++;
      else
        console.error(
          `${path}: ${JSON.stringify([name, failures.get(name) ?? failures.get("(the file)") ?? error?.message])}`,
        );
    }
    count.expected += expected.size;
  }
  row(area, count);
  total.passed += count.passed;
  total.expected += count.expected;
}
row("all", total);
await daemon.stop();
