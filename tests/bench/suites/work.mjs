// Jobs in which the script's own work is what takes the time.

import { execFileSync } from "node:child_process";
import { newContextRunner } from "../lib/isolated_vm.mjs";
import { checkAnswers, interleaved, latencies, median, summarize } from "../lib/measure.mjs";

const GROUP = `(rows) => {
  const totals = {};
  for (const row of rows.filter((row) => row.amount > 500)) totals[row.region] = (totals[row.region] ?? 0) + row.amount;
  return totals;
}`;

const SCRIPTS = {
  "CPU-heavy": `() => {
    let longest = 0;
    for (let start = 1; start < 100000; start++) {
      let steps = 0;
      for (let n = start; n !== 1; n = n % 2 === 0 ? n / 2 : 3 * n + 1) steps++;
      longest = Math.max(longest, steps);
    }
    return longest;
  }`,
  "Allocation-heavy": `() => {
    const grow = (depth) => (depth === 0 ? null : { left: grow(depth - 1), right: grow(depth - 1) });
    const count = (tree) => (tree === null ? 0 : 1 + count(tree.left) + count(tree.right));
    const kept = grow(17);
    let total = 0;
    for (let round = 0; round < 600; round++) total += count(grow(14));
    return total + count(kept);
  }`,
};

function rowsOf(megabytes) {
  const row = (id) => ({
    id,
    name: `customer ${id}`,
    region: `region ${id % 17}`,
    amount: (id * 37) % 1000,
    active: id % 3 > 0,
  });
  return Array.from({ length: Math.round((megabytes * 1e6) / JSON.stringify(row(100_000)).length) }, (_, id) =>
    row(id),
  );
}

const ROOMY = { limits: { memoryMb: 512, timeoutMs: 60_000 } };
const once = (job) => latencies(job, 1, 0);

async function largeData(client, report) {
  const rows = rowsOf(10);
  const isolated = newContextRunner({ memoryLimit: 512 });
  const contenders = {
    sandboxd: () => client.run(GROUP, rows, ROOMY),
    "isolated-vm, new context": () => isolated(GROUP, rows),
  };
  await checkAnswers(contenders, (0, eval)(GROUP)(rows));
  const times = summarize(await interleaved(contenders, 9, once), median);
  report.figures("Filter and group 10 MB of JSON, end to end", "ms", times);
  report.target("against a new context", times.sandboxd / times["isolated-vm, new context"]);

  const sizes = [1, 10, 50].map((megabytes) => {
    const data = rowsOf(megabytes);
    return [`${megabytes} MB`, async () => (await once(() => client.run(GROUP, data, ROOMY)))[0] / megabytes];
  });
  report.figures(
    "The same by size",
    "ms for each MB",
    summarize(await interleaved(Object.fromEntries(sizes), 3, (job) => job()), median),
  );
}

/** Each run is a new process, as each job is, and its start is not timed. */
function inPlainNode(code) {
  const timed = `const start = performance.now(); (${code})(); console.log(performance.now() - start)`;
  return Number(execFileSync(process.execPath, ["-e", timed], { env: {} }));
}

export default async function work({ client }, report) {
  await largeData(client, report);
  for (const [name, code] of Object.entries(SCRIPTS)) {
    const contenders = { sandboxd: () => once(() => client.run(code)), "plain Node": () => inPlainNode(code) };
    const times = summarize(await interleaved(contenders, 7, (job) => job()), median);
    report.figures(`${name} script`, "ms", times);
    report.target("against plain Node", times.sandboxd / times["plain Node"]);
  }
}
