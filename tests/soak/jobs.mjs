// The kinds of job. Each gets a token that no other job has, so a value that strays is seen.

import { setTimeout as sleep } from "node:timers/promises";
import { drawJob } from "../reuse/mixed_jobs.mjs";

export async function execute(client, code, data, options) {
  const sentAt = performance.now();
  return { ...(await client.call("execute", { code, data, ...options })), sentAt };
}

export const WEIGHTS = {
  good: 70,
  large: 1,
  throws: 4,
  noisy: 0.1,
  sleeps: 4,
  blocks: 1,
  tool: 10,
  approval: 2,
  cancelled: 3,
  loop: 1,
  hog: 1,
  session: 2,
  writes: 0.5,
  fetches: 3,
  rewound: 15,
  differential: 2,
  // Rare, since their templates start anew after every restart.
  languages: 0.05,
  sql: 0.03,
};

export const KINDS = {
  async good({ client, ledger, token }) {
    ledger.judge("good", await execute(client, "(data) => [data]", token), { value: [token] });
  },

  async large({ client, ledger, token }) {
    const data = token.repeat(30_000);
    ledger.judge("large", await execute(client, "data + '!'", data), { value: `${data}!` });
  },

  async throws({ client, ledger, token }) {
    const outcome = await execute(client, "console.log(data); throw new Error(data)", token);
    const isOwn = outcome.error?.message === token && outcome.logs[0]?.message === token;
    if (ledger.judge("throws", outcome, { code: "RUNTIME" }) && !isOwn) ledger.problems.push("another job's error");
  },

  async noisy({ client, ledger, token }) {
    const code = `console.log("\\x01".repeat(3e5) + data); for (let n = 0; n < 300; n++) tools.echo(n); data`;
    const outcome = await execute(client, code, token, { tools: ["echo"], limits: { maxLogBytes: 1 << 20 } });
    if (ledger.judge("noisy", outcome, { value: token }) && outcome.logs[0].message !== "\x01".repeat(3e5) + token)
      ledger.problems.push("a long log entry was changed");
  },

  async sleeps({ client, ledger, token }) {
    const code = "(data) => new Promise((wake) => setTimeout(wake, 5, data))";
    ledger.judge("sleeps", await execute(client, code, token), { value: token });
  },

  async blocks({ client, ledger, token }) {
    const code = "[Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15), data]";
    ledger.judge("blocks", await execute(client, code, token), { value: ["timed-out", token] });
  },

  async tool({ client, ledger, token }) {
    const code = "(data) => Promise.all([tools.echo(data), tools.echo(1, data)])";
    ledger.judge("tool", await execute(client, code, token, { tools: ["echo"] }), { value: [[token], [1, token]] });
  },

  async approval({ client, ledger, token }) {
    const code = "(data) => Promise.all([tools.echo(data), tools.echo('no').catch((error) => error.code)])";
    const tools = [{ name: "echo", inputSchema: { type: "string" }, needsApproval: true }];
    ledger.judge("approval", await execute(client, code, token, { tools }), { value: [[token], "NOT_APPROVED"] });
  },

  async cancelled({ client, ledger, token, random }) {
    const outcome = execute(client, "(data) => new Promise((wake) => setTimeout(wake, 4, data))", token);
    const job = client.lastId;
    await sleep(random.below(8));
    const { cancelled } = await client.call("cancel", { job });
    ledger.judge("cancelled", await outcome, cancelled ? { code: "ABORTED" } : { value: token });
  },

  async loop({ client, ledger }) {
    ledger.judge("loop", await execute(client, "for (;;);", null, { limits: { cpuMs: 10 } }), { code: "TIMEOUT" });
  },

  async hog({ client, ledger, random }) {
    const item = random.below(2) === 0 ? "new Array(1e4).fill(0)" : "new Uint8Array(1e6).fill(1)";
    const outcome = await execute(client, `for (const all = []; ; ) all.push(${item})`, null, {
      limits: { memoryMb: 4 },
    });
    ledger.judge("hog", outcome, { code: "MEMORY" });
  },

  async writes({ client, ledger, token }) {
    const code = `var fs = require("fs");
      for (let n = 0; n < 200; n++) fs.writeFileSync("f" + n, fs.readFileSync("in"));
      process.env.TOKEN`;
    const options = { env: { TOKEN: token }, files: { in: token }, collect: ["f199"], limits: { timeoutMs: 1000 } };
    const outcome = await execute(client, code, null, options);
    if (ledger.judge("writes", outcome, { value: token }) && atob(outcome.files.f199.$bytes) !== token)
      ledger.problems.push("another job's file");
  },

  async fetches({ client, ledger, token, random, origin }) {
    const code = `fetch("${origin}/drip").catch(() => {});
      (await fetch("${origin}/redirect?code=307&to=mirror", { method: "POST", body: data })).text()`;
    const options = { network: "soak", tenant: "fetches", isolation: random.below(2) ? "tenant" : "process" };
    ledger.judge("fetches", await execute(client, code, token, options), { value: token });
  },

  async rewound({ client, ledger, token, random }) {
    const code = "const found = typeof left; globalThis.left = data; [found, data]";
    const options = { tenant: `tenant ${random.below(random.below(2) ? 3 : 200)}`, isolation: "tenant" };
    ledger.judge("rewound", await execute(client, code, token, options), { value: ["undefined", token] });
  },

  async differential({ client, ledger, random }) {
    let params;
    // The other profiles' templates would start anew after every restart.
    do params = drawJob(random).params;
    while (params.profile);
    const { code, data, ...options } = { ...params, tenant: "mixed" };
    const fresh = await execute(client, code, data, options);
    if (fresh.error?.isSystemError) return void ledger.judge("differential", fresh, {});
    const rewound = await execute(client, code, data, { ...options, isolation: "tenant" });
    ledger.judge("differential", rewound, { code: fresh.error?.code, value: fresh.value });
  },

  async languages({ client, ledger, token, random }) {
    const [language, code, value] = [
      ["python", "open('f', 'w').write(data); open('f').read()", token],
      ["shell", "cat > f; cat f", { stdout: token, stderr: "", exitCode: 0 }],
    ][random.below(2)];
    const options = { language, tenant: "mixed", isolation: random.below(2) ? "tenant" : "process" };
    ledger.judge("languages", await execute(client, code, token, options), { value });
  },

  async sql({ client, ledger, token, random }) {
    const code = `require("duckdb").query("select name from t where n = ?", { t: "name,n\\nx,1\\n" + data + ",2" }, [2])`;
    const options = { profile: "data", tenant: "mixed", isolation: random.below(2) ? "tenant" : "process" };
    ledger.judge("sql", await execute(client, code, token, options), { value: [{ name: token }] });
  },

  async session({ client, ledger, token }) {
    const { session } = await client.call("session.open");
    const code = `var turns = (turns ?? []).concat(data), fs = require("fs");
      fs.appendFileSync("turns", data);
      [turns, fs.readFileSync("turns", "utf8")]`;
    const openedAt = performance.now();
    for (let turn = 1; turn <= 4; turn++) {
      const outcome = await execute(client, code, token, { session });
      if (outcome.ok && outcome.stateReset) ledger.judgeReset(openedAt);
      const value = [Array(outcome.stateReset ? 1 : turn).fill(token), token.repeat(turn)];
      if (!ledger.judge("session", outcome, { value }) || outcome.stateReset) break;
      await sleep(turn);
    }
    await client.call("session.close", { session });
  },
};
