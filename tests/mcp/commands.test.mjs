import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { newFolder, program, start, until } from "../support/processes.mjs";
import { ControlledDaemon } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();

test("describe prints the daemon's prompt, for the limits and tools that it is given", async () => {
  const tools = [{ name: "find", inputSchema: { type: "object", properties: { q: { type: "string" } } } }];
  const file = `${newFolder()}/tools.json`;
  writeFileSync(file, JSON.stringify(tools, null, 2));
  const expected = await daemon.call("describe", { tools, limits: { timeoutMs: 7000 }, locale: "de-DE" });
  const flags = ["describe", "--tools", file, "--timeout", "7s", "--locale", "de-DE"];
  assert.equal((await daemon.run(flags)).stdout, `${expected.prompt.trim()}\n`);
  assert.deepEqual(JSON.parse((await daemon.run([...flags, "--json"])).stdout), expected);
  const missing = await daemon.run(["describe", "--profile", "nope"]);
  assert.deepEqual([missing.status, missing.stdout], [1, ""]);
});

test("help COMMAND is that command's --help", async () => {
  for (const words of [[], ["run"], ["config"]])
    assert.deepEqual(await daemon.run(["help", ...words]), await daemon.run([...words, "--help"]));
  assert.match((await daemon.run(["help", "mcp"])).stdout, /--wrap NAME=COMMAND/);
});

test("a mistyped command or option gets a suggestion, and nothing runs", async () => {
  for (const [words, suggestion] of [
    [["stauts"], '"status"'],
    [["histroy", "--json"], '"history"'],
    [["doc"], '"doctor"'],
    [["help", "confg"], '"config"'],
    [["report.js"], '"run report.js"'],
    [["run", "-e", "1", "--timout=1s"], "--timeout"],
  ]) {
    const { status, stdout, stderr } = await daemon.run(words);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.includes(`did you mean ${suggestion}?`), stderr);
  }
});

test("config unset removes a key or a table, however it is written, and leaves the rest", async () => {
  const file = `${newFolder()}/sandboxd.toml`;
  async function unset(before, ...names) {
    writeFileSync(file, before);
    return {
      ...(await daemon.run(["config", "unset", "--config", file, ...names])),
      after: readFileSync(file, "utf8"),
    };
  }
  const NETWORK = '[networks.a]\nusers = [\n  "0", # root\n]\nallow = ["*"]\n';
  for (const [before, names, after] of [
    ["# warm = 8\r\n[pool]\r\nwarm = 2\r\nmax_busy = 3\r\n", ["pool.warm"], "# warm = 8\r\n[pool]\r\nmax_busy = 3\r\n"],
    ["\ufeffpool.warm = 2", ["pool.warm"], "\ufeff"],
    ["[pool]\n  warm = 2 # why\n", ["pool.warm"], "[pool]\n  # why\n"],
    ["pool = { warm = 2, max_busy = 3 }\n", ["pool.warm"], "pool = { max_busy = 3 }\n"],
    ["pool = { warm = 2, max_busy = 3 }\n", ["pool.max_busy"], "pool = { warm = 2 }\n"],
    ["pool = { warm = 2, max_busy = 3 }\nlog.level = 'info'\n", ["pool"], "log.level = 'info'\n"],
    [`${NETWORK}[pool]\nwarm = 2\n`, ["networks.a"], "[pool]\nwarm = 2\n"],
    [`# Ours.\n${NETWORK}`, ["networks"], "# Ours.\n"],
    ["pool.wram = 2\npool.warm = 'x'\n", ["pool.wram", "pool.warm"], ""],
    ["# Empty.\n", ["pool.warm", "limits"], "# Empty.\n"],
  ]) {
    assert.partialDeepStrictEqual(await unset(before, ...names), { status: 0, after });
  }
  for (const [before, names, reason] of [
    ["pool.warm = 2\n", ["pool.warm", "pool.wram"], /the nearest is "pool.warm"/],
    [NETWORK, ["networks.a.users"], /nothing was changed.*users/],
    ["pool.warm = \n", ["pool.warm"], /sandboxd\.toml:1/],
  ]) {
    const { status, stderr, after } = await unset(before, ...names);
    assert.deepEqual([status, after], [1, before]);
    assert.match(stderr, reason);
  }
});

test("trials take nothing of the caller's to run, and only a few run at once", async () => {
  for (const params of [{ name: "value", code: "1" }, { name: "value", limits: {} }, { name: "mine" }])
    await assert.rejects(daemon.call("trial", params));
  await assert.rejects(daemon.call("execute", { code: "1", trial: true }));
  const open = Array.from({ length: 4 }, () => daemon.call("trial", { name: "wait" }).catch(() => {}));
  await until(async () => (await daemon.jobs()).length === 4);
  assert.equal((await daemon.call("trial", { name: "value" })).error.code, "TENANT_LIMIT");
  for (const { jobId } of await daemon.jobs()) await daemon.call("kill", { jobId });
  await Promise.all(open);
});

test("a daemon reloads after config unset, and its records leave out the doctor's trials alone", async () => {
  const folder = newFolder();
  writeFileSync(`${folder}/sandboxd.toml`, `state_dir = "${folder}"\npool.warm = 1\nlimits.timeout = "1m"\n`);
  const installed = new ControlledDaemon();
  start(program, ["--socket", installed.socket, "--config", `${folder}/sandboxd.toml`]);
  await until(() => installed.call("status").catch(() => false));

  const { daemon: findings } = JSON.parse((await installed.run(["doctor", "--json"])).stdout);
  const proved = findings.filter(({ verdict }) => verdict === "proved").map(({ check }) => check);
  assert.partialDeepStrictEqual(proved, ["job", "timeout", "memory", "seccomp"]);
  await installed.call("execute", { code: "() => 6 * 7", tenant: "sandboxctl-doctor-1" });
  assert.equal((await installed.call("history")).jobs.length, 1);
  const { jobs, workerDeaths } = (await installed.call("stats")).total;
  assert.deepEqual([jobs, workerDeaths.timeout ?? 0, workerDeaths.cancelled ?? 0], [1, 0, 0]);

  assert.equal((await installed.run(["config", "unset", "limits.timeout"])).status, 0);
  assert.equal((await installed.call("describe")).limits.timeoutMs, 5000);
});
