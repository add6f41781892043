import { deepEqual, equal, match, notEqual, ok, rejects } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../bench/lib/sandboxd.mjs";
import { newFolder, sandboxctl, until } from "../support/processes.mjs";

async function start(context, ...settings) {
  const { client, socket, stop } = await startDaemon(["pool.start_timeout=5m", "pool.queue_timeout=5m", ...settings]);
  context.after(stop);
  const reuse = async () => (await client.call("status")).reuse;
  return {
    client,
    socket,
    reuse,
    execute: (code, more) => client.call("execute", { code, tenant: "a", isolation: "tenant", ...more }),
    retires: (reason) => until(async () => (await reuse()).retired[reason]),
    idlePid: () => until(async () => (await client.call("status")).workers.find(({ state }) => state === "idle")?.pid),
  };
}

const hold = (megabytes) => `new Uint8Array(${megabytes} * 2 ** 20).fill(1).length / 2 ** 20`;

test("it needs a tenant and no session", async (context) => {
  const { client, execute } = await start(context);
  const { session } = await client.call("session.open");
  for (const wrong of [{ tenant: null }, { tenant: "" }, { session }]) {
    await rejects(execute("1", wrong), /needs a tenant, and no session/);
  }
  await rejects(execute("1", { isolation: "thread" }), /"process" or "tenant"/);
  equal((await execute("1", { isolation: "process" })).stats.reused, undefined);
});

test("where the operator forbids it, each job has a process of its own", async (context) => {
  const { execute, reuse } = await start(context, "reuse.enabled=false");
  for (let job = 0; job < 3; job++) equal((await execute("1")).stats.reused, false);
  equal((await reuse()).workers, 0);
});

test("limits and stats are each job's own", async (context) => {
  const { execute } = await start(context);
  const within = (memoryMb, code) => execute(code, { limits: { memoryMb } });
  equal((await within(16, hold(8))).value, 8);
  const large = await within(256, hold(240));
  deepEqual([large.value, large.stats.reused], [240, true]);
  ok(large.stats.peakMemoryMb > 200);
  const small = await within(16, "1");
  ok(small.stats.reused && small.stats.peakMemoryMb < 8 && small.stats.cpuMs < large.stats.cpuMs);
  ok((await within(256, hold(100))).stats.peakMemoryMb > 90);
  // Only RLIMIT_DATA holds WebAssembly's memory, and it must allow as much as in a new worker.
  const grow = `const memory = new WebAssembly.Memory({ initial: 0 });
    try { for (;;) memory.grow(16) } catch {} memory.buffer.byteLength / 2 ** 20`;
  const rewound = await within(16, grow);
  const fresh = await execute(grow, { isolation: "process", limits: { memoryMb: 16 } });
  ok(rewound.stats.reused && Math.abs(rewound.value - fresh.value) <= 2, `${rewound.value} and ${fresh.value}`);
  const refused = await within(16, hold(100));
  equal(refused.error.code, "MEMORY");
  equal((await within(16, "throw new RangeError('Array buffer allocation failed')")).error.code, "RUNTIME");
});

test("random numbers are fresh, in libraries too", async (context) => {
  const { execute } = await start(context);
  const jobs = [
    ["[Math.random(), crypto.randomUUID(), require('crypto').randomBytes(8).toString('hex')]", "default"],
    ["[require('crypto').generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' }).d]", "default"],
    ["(await require('duckdb').query('SELECT random() AS r, uuid()::TEXT AS u')).flatMap(Object.values)", "data"],
  ];
  for (const [code, profile] of jobs) {
    const outcomes = await Array.fromAsync({ length: 5 }, () => execute(code, { profile }));
    const numbers = outcomes.flatMap(({ value }) => value);
    ok(outcomes.some(({ stats }) => stats.reused));
    equal(new Set(numbers).size, numbers.length);
  }
});

test("its mappings are the same after any job", async (context) => {
  const { execute, idlePid } = await start(context);
  // The pages that it has saved are writable, and split their mappings.
  const extents = (pid) => {
    const merged = [];
    for (const [, from, to, rights] of readFileSync(`/proc/${pid}/maps`, "utf8").matchAll(/^(\w+)-(\w+) (...)/gm)) {
      const last = merged.at(-1);
      if (last?.to === from && last.isOpen === (rights !== "---")) last.to = to;
      else merged.push({ from, to, isOpen: rights !== "---" });
    }
    return merged.filter(({ from }) => !from.startsWith("7ff"));
  };
  await execute("1");
  const pid = await idlePid();
  const atRest = () => until(() => readFileSync(`/proc/${pid}/stat`, "utf8").includes(") T "));
  await atRest();
  let before;
  try {
    before = extents(pid);
  } catch {
    return context.skip("only root can read a worker's mappings");
  }
  const code = `[${hold(30)}, new WebAssembly.Memory({ initial: 9 }).grow(9), Array.from({ length: 2e5 }, () => ({})).length,
    Array.from({ length: 99 }, () => new Uint8Array(1e5)).length, new Intl.Collator("de").compare("a", "b")]`;
  ok((await execute(code)).stats.reused);
  await atRest();
  deepEqual(extents(pid), before);
});

test("a job that is interrupted retires its worker", async (context) => {
  const { client, execute, reuse } = await start(context);
  equal((await execute("globalThis.left = 1; for (;;);", { limits: { cpuMs: 20 } })).error.code, "TIMEOUT");
  client.onTool = ({ job }) => client.call("cancel", { job });
  equal((await execute("await tools.cancel(); for (;;);", { tools: ["cancel"] })).error.code, "ABORTED");
  const next = await execute("typeof left");
  deepEqual([next.value, next.stats.reused, (await reuse()).retired], ["undefined", false, { interrupted: 2 }]);
});

test("a job whose files are collected, or refused, keeps its worker", async (context) => {
  const { execute, reuse } = await start(context, "workspace.max_size=1MB");
  const { files } = await execute("require('fs').writeFileSync('a', 'x'.repeat(9e5))", { collect: ["a"] });
  equal(atob(files.a.$bytes).length, 9e5);
  equal((await execute("1", { files: { a: "x", "a/b": "y" } })).ok, false);
  deepEqual([(await execute("1")).stats.reused, (await reuse()).retired], [true, {}]);
});

test("a reply that the job never read retires its worker", async (context) => {
  const { execute, retires } = await start(context);
  const code = "tools.echo(1); for (const end = Date.now() + 300; Date.now() < end; ); 1";
  await execute(code, { tools: ["echo"] });
  await retires("unread");
  deepEqual((await execute("await tools.echo(2)", { tools: ["echo"] })).value, [2]);
});

test("a library's memory is put back, freed or not, unless a job wrote to too much of it", async (context) => {
  const library = join(newFolder(), "buffers.cjs");
  writeFileSync(library, "for (const size of [4, 64]) exports[size] = new Uint8Array(size * 2 ** 20).fill(1);");
  const { execute, reuse, retires } = await start(context, `profiles.big.libraries=${library}`);
  const check =
    "const all = require('buffers'), isWhole = [all[4], all[64]].every((one) => one.length && !one.includes(2));";
  const after = async (damage) => (await execute(`${check} ${damage}; isWhole`, { profile: "big" })).value;
  const damages = [
    "all[4].fill(2)",
    "all[4].buffer.transfer(0); new Uint8Array(4e6).fill(2)",
    "all[4].buffer.transfer(9e6)",
  ];
  for (const damage of [...damages, "crypto.getRandomValues(all[64].subarray(9e6, 9e6 + 6e4))", ""])
    equal(await after(damage), true);
  deepEqual((await reuse()).retired, {});
  equal(await after("all[64].fill(2)"), true);
  await retires("pages");
  equal(await after(""), true);
});

test("a worker is retired for its jobs, its age, a reload and its death", async (context) => {
  const { client, execute, retires, idlePid } = await start(context, "reuse.max_jobs=3");
  const reused = await Array.fromAsync({ length: 5 }, async () => (await execute("1")).stats.reused);
  deepEqual(reused, [false, true, true, false, true]);
  await retires("jobs");
  await client.call("reload");
  equal((await execute("1")).stats.reused, false);
  await retires("outdated");
  process.kill(await idlePid(), "SIGKILL");
  equal((await execute("1")).value, 1);

  const brief = await start(context, "reuse.max_age=50ms");
  await brief.execute("1");
  await brief.retires("age");
});

test("idle workers give way to a job that needs their memory", async (context) => {
  const { execute, reuse, retires } = await start(context, "pool.memory_budget=128MB", "limits.memory=8MB");
  for (const tenant of "abcdefghijkl") await execute("new URL('a:b').href", { tenant });
  const { workers } = await reuse();
  equal((await execute("1", { isolation: "process", limits: { memoryMb: 80 } })).value, 1);
  await retires("evicted");
  ok((await reuse()).workers < workers);
});

test("tenants that come once take few places, and one that comes back gets a worker", async (context) => {
  const { execute, reuse } = await start(context, "reuse.max_workers=8");
  for (let tenant = 0; tenant < 40; tenant++) await execute("1", { tenant: `${tenant}` });
  equal((await reuse()).workers, 2);
  for (let tenant = 0; tenant < 12; tenant++) {
    const outcomes = await Array.fromAsync({ length: 3 }, () => execute("1", { tenant: `regular ${tenant}` }));
    equal(outcomes[2].stats.reused, true);
  }
  const { workers, retired } = await reuse();
  deepEqual([workers, retired], [8, { evicted: 6 }]);
});

test("sandboxctl asks for it, and shows it", async (context) => {
  const { socket } = await start(context, "reuse.max_jobs=2");
  const run = (...words) => execFileSync(sandboxctl, [...words, "--socket", socket], { encoding: "utf8" });
  const job = () => JSON.parse(run("run", "-e", "1", "--json", "--tenant", "a", "--isolation", "tenant")).stats.reused;
  notEqual(job(), job());
  match(run("status"), /reuse +0 of \d+ workers \(0 idle\); 1 jobs in a rewound one/);
  match(run("stats"), /REUSE ENDED BY +TOTAL\njobs +1/);
});

test("a busy profile gets more templates, until the first is replaced", async (context) => {
  const { client } = await start(context, "pool.max_templates=2", "pool.max_busy=32", "log.level=error");
  const ready = async () => (await client.call("status")).templates.filter(({ state }) => state === "ready");
  equal((await ready()).length, 1);
  const burst = () => Promise.all(Array.from({ length: 100 }, () => client.run("1")));
  await until(async () => (await burst()) && (await ready()).length === 2);
  const faults = ({ pid }) => Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[9]);
  const templates = await ready();
  const before = templates.map(faults);
  await burst();
  ok(templates.every((template, index) => faults(template) > before[index]));
  await client.call("restart");
  equal((await ready()).length, 1);
});

test("no template is added once the profile's files have changed", async (context) => {
  const library = join(newFolder(), "version.cjs");
  writeFileSync(library, "module.exports = 1");
  const settings = ["pool.max_templates=2", "pool.max_busy=32", "log.level=error", `profiles.p.libraries=${library}`];
  const { client } = await start(context, ...settings);
  const run = () => client.run("require('version')", null, { profile: "p" });
  await run();
  writeFileSync(library, "module.exports = 2");
  await Promise.all(Array.from({ length: 200 }, run));
  equal((await client.call("status")).templates.filter(({ profile }) => profile === "p").length, 1);
});
