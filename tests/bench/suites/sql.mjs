// Grouping a CSV file: in a job, and by the same DuckDB library with its own reader, on one thread and with no sandbox.

import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { interleaved, median } from "../lib/measure.mjs";
import { program } from "../lib/sandboxd.mjs";
import { scratchFolder } from "../lib/scratch.mjs";

const ALONE = join(dirname(program), "../tests/duckdb-alone");
const REGIONS = ["North", "South", "East", "West", "Zürich"];
const ROUNDS = 5;
const sqlOver = (table) =>
  `SELECT region, count(*) n, round(sum(quantity * price)) total FROM ${table} GROUP BY 1 ORDER BY 1`;

function sales(megabytes) {
  const lines = ["id,region,customer,day,quantity,price"];
  const groups = new Map(REGIONS.toSorted().map((region) => [region, { region, n: 0, total: 0 }]));
  for (let id = 1, bytes = 0; bytes < megabytes * 2 ** 20; id++) {
    const mixed = Math.imul(id, 2654435761) >>> 4;
    const day = new Date(Date.UTC(2023, 0, 1 + (mixed % 730))).toISOString().slice(0, 10);
    // Quarters add up exactly in any order.
    const [region, quantity, price] = [REGIONS[mixed % 5], 1 + (mixed % 19), (mixed % 40_009) / 4];
    lines.push(`${id},${region},Customer ${mixed % 9973},${day},${quantity},${price.toFixed(2)}`);
    bytes += lines.at(-1).length + 1;
    groups.get(region).n++;
    groups.get(region).total += quantity * price;
  }
  const expected = Array.from(groups.values(), (group) => ({ ...group, total: Math.round(group.total) }));
  return { csv: lines.join("\n"), expected };
}

function alone(sql) {
  const [ms, cpuMs] = JSON.parse(execFileSync(ALONE, [sql]));
  return { ms, cpuMs };
}

async function measure(client, folder, megabytes) {
  const { csv, expected } = sales(megabytes);
  const file = join(folder, "sales.csv");
  writeFileSync(file, csv);
  // The job times its own call, which leaves out sending the text to the worker. Its CPU time includes that.
  const code = `const start = performance.now();
    const rows = await require("duckdb").query(data.sql, { t: data.csv });
    ({ rows, ms: performance.now() - start })`;
  const params = { code, data: { sql: sqlOver("t"), csv }, profile: "data" };
  const contenders = {
    async sandboxd() {
      const { value, error, stats } = await client.call("execute", {
        ...params,
        limits: { memoryMb: 512, timeoutMs: 60_000 },
      });
      deepStrictEqual(error ?? value.rows, expected);
      return { ms: value.ms, cpuMs: stats.cpuMs, megabytes: stats.peakMemoryMb };
    },
    alone: () => alone(sqlOver(`read_csv('${file}')`)),
    // The same work as the job's, whose table stays for later queries.
    loading: () => alone(`CREATE OR REPLACE TABLE t AS FROM read_csv('${file}'); ${sqlOver("t")}`),
  };
  const samples = await interleaved(contenders, ROUNDS, (contender) => contender());
  return (name, key) => median(samples[name].map((sample) => sample[key]));
}

export default async function sql({ client }, report) {
  using cleanup = new DisposableStack();
  const folder = scratchFolder(cleanup);
  const [small, large] = [await measure(client, folder, 5), await measure(client, folder, 50)];
  for (const [key, title] of Object.entries({ ms: "time", cpuMs: "CPU time" })) {
    report.figures(`grouping a 50 MB CSV: median ${title}`, "ms", {
      sandboxd: large("sandboxd", key),
      "DuckDB by itself, on one thread": large("alone", key),
      "the same, keeping the table": large("loading", key),
    });
  }
  report.target("grouping a 50 MB CSV, against DuckDB by itself", large("sandboxd", "ms") / large("alone", "ms"), {
    atMost: 1.5,
  });
  report.figures("grouping a CSV: peak memory", "MB", {
    "5 MB": small("sandboxd", "megabytes"),
    "50 MB": large("sandboxd", "megabytes"),
  });
  for (const [key, title] of Object.entries({ ms: "time", megabytes: "memory" })) {
    report.target(`grouping a CSV, ${title} for 50 MB against 5 MB`, large("sandboxd", key) / small("sandboxd", key), {
      atMost: 12,
    });
  }
}
