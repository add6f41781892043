import { deepEqual, equal, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { startDaemon } from "../bench/lib/sandboxd.mjs";
import { startServer } from "../network/support/servers.mjs";
import { seeded } from "../soak/random.mjs";
import { drawJob, essenceOf } from "./mixed_jobs.mjs";

const SEED = process.env.SEED ?? "1";
const JOBS = Number(process.env.JOBS ?? 2000);
const LANES = 4;
const PATIENCE = { timeoutMs: 60_000 };

const { origin } = await startServer();
const network = { users: process.getuid(), allow: origin, allow_private: "127.0.0.1" };
const { client, stop } = await startDaemon([
  ...Object.entries(network).map(([key, value]) => `networks.local.${key}=${value}`),
  "log.level=error",
  "pool.start_timeout=5m",
  "pool.queue_timeout=5m",
]);
after(stop);

test("mixed jobs end the same in a rewound worker as in a new one", async (context) => {
  const reused = {};
  const runLane = async (random) => {
    for (let done = 0; done < JOBS / LANES; done++) {
      const { kind, params } = drawJob(random, origin);
      const job = { ...params, limits: { ...PATIENCE, ...params.limits }, tenant: `t${random.below(2)}` };
      const [fresh, rewound] = await Promise.all(
        ["process", "tenant"].map((isolation) => client.call("execute", { ...job, isolation })),
      );
      ok(!fresh.error?.isSystemError, JSON.stringify(fresh));
      ok(fresh.ok || /^(fails|passes)/.test(kind), JSON.stringify([job.code, fresh.error]));
      deepEqual(essenceOf(rewound), essenceOf(fresh), `seed ${SEED}: ${job.code}`);
      (reused[kind] ??= []).push(rewound.stats.reused);
    }
  };
  await Promise.all(Array.from({ length: LANES }, (_, lane) => runLane(seeded(SEED, lane))));
  for (const [kind, uses] of Object.entries(reused)) {
    ok(uses.filter(Boolean).length > uses.length / 2, `${kind} seldom ran in a rewound worker`);
  }
  context.diagnostic(JSON.stringify((await client.call("status")).reuse));
});

test("no worker serves two tenants, or both kinds of job", async () => {
  const owners = new Map();
  client.onTool = async () => {
    for (const { pid, tenant } of (await client.call("jobs")).jobs) {
      // A pid may come round again, but not with the same start time.
      const worker = pid && startOf(pid);
      if (worker) owners.set(worker, [...(owners.get(worker) ?? []), tenant]);
    }
    return null;
  };
  const startOf = (pid) => `${pid} ${readFileSync(`/proc/${pid}/stat`, "utf8").split(" ")[21]}`;
  // More tenants than places, and labels that could be mistaken for one another.
  const tenants = ["a", "A", "a ", "a\0", 'a","default', ...Array.from({ length: 200 }, (_, n) => `${n}`)];
  const random = seeded(SEED, "tenants");
  for (let serial = 0; serial < 600; serial++) {
    const tenant = random.below(10) === 0 ? `alone ${serial}` : tenants[random.below(random.below(2) ? 5 : 205)];
    const isolation = tenant.startsWith("alone") ? "process" : "tenant";
    await client.run("await tools.look()", null, { tenant, isolation, tools: ["look"] });
  }
  ok(owners.values().some((served) => served.length > 10));
  for (const served of owners.values()) equal(new Set(served).size, 1, `one worker served ${served}`);
});
