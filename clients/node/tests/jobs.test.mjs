import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { Sandbox, SandboxError } from "sandboxd";
import { latch, startDaemon, until } from "./support/daemon.mjs";

const daemon = await startDaemon();
const sandbox = daemon.client();
const ENDLESS = "console.log('started'); await new Promise(done => setTimeout(done, 1e6))";

test("execute gives the value, the logs and the stats", async () => {
  const outcome = await sandbox.execute("d => { console.warn(unit); return d.length }", [1, 2], {
    globals: { unit: "kg" },
  });
  assert.deepEqual([outcome.ok, outcome.value, outcome.logs], [true, 2, [{ level: "warn", message: "kg" }]]);
  assert.deepEqual([typeof outcome.jobId, typeof outcome.stats.wallMs], ["string", "number"]);
});

test("run throws an error whose code and blame are plain fields, and whose logs are not", async () => {
  const error = await sandbox.run("console.log('secret');\nnull.x").catch((thrown) => thrown);
  assert.ok(error instanceof SandboxError);
  assert.match(String(error), /^SandboxError: TypeError: Cannot read/);
  const { code, isSystemError, retryable, line, outcome } = { ...error };
  assert.deepEqual([code, isSystemError, retryable, line, outcome], ["RUNTIME", false, false, 2, undefined]);
  assert.equal(error.outcome.logs[0].message, "secret");
});

test("a job's limits go over the client's, key by key, and undefined lifts none", async () => {
  const strict = daemon.client({ limits: { maxResultBytes: 4 } });
  const codeWith = async (limits) => (await strict.execute("'a long text'", null, { limits })).error?.code;
  assert.equal(await codeWith({ timeoutMs: 60_000 }), "OUTPUT_TOO_LARGE");
  assert.equal(await codeWith({ maxResultBytes: undefined }), "OUTPUT_TOO_LARGE");
  assert.equal(await codeWith({ maxResultBytes: 100 }), undefined);
});

test("a wrong option is INVALID_REQUEST, and is named", async () => {
  for (const [options, words] of [
    [{ timeout: 5 }, /timeout/],
    [{ limits: { memoryMb: 1e6 } }, /limits\.memoryMb is above the ceiling/],
    [{ limits: { timeoutMs: NaN } }, /limits\.timeoutMs/],
    [{ limits: 5 }, /limits/],
    [{ signal: new AbortController() }, /signal/],
    [{ onEvent: true }, /onEvent/],
    [{ data: 1 }, /second argument/],
  ]) {
    const { error, logs, stats } = await sandbox.execute("1", null, options);
    assert.deepEqual([error.code, error.retryable, logs, stats.wallMs], ["INVALID_REQUEST", false, [], null]);
    assert.match(error.message, words);
  }
  assert.equal((await sandbox.execute(() => 1)).error.code, "INVALID_CODE");
  assert.throws(() => new Sandbox({ timeoutMs: 5 }), /no option "timeoutMs"/);
  assert.throws(() => new Sandbox({ retries: -1 }), /retries/);
  assert.throws(() => new Sandbox({ socket: "" }), /socket/);
  assert.throws(() => new Sandbox({ socket: daemon.socket, private: true }), /exclude/);
  assert.throws(() => new Sandbox({ settings: { "pool.warm": 1 } }), /"settings" is for a private daemon/);
  assert.throws(() => new Sandbox({ program: "sandboxd" }), /"program" is for a private daemon/);
});

test("describe and status give their fields, or throw", async () => {
  assert.ok((await sandbox.describe()).globals.includes("console"));
  assert.match((await daemon.client({ limits: { timeoutMs: 1234 } }).describe()).prompt, /timeoutMs .*: 1234,/);
  assert.equal((await sandbox.status()).confinement.seccomp, true);
  await assert.rejects(daemon.client({ profile: "none" }).describe(), { code: "NOT_FOUND" });
});

test("describe lays its terms over the client's, as a job does", async () => {
  const client = daemon.client({ limits: { timeoutMs: 1234, memoryMb: 64 }, timeZone: "Asia/Tokyo", tenant: "acme" });
  const { limits, prompt } = await client.describe({ limits: { timeoutMs: 777 }, timeZone: "Europe/Berlin" });
  assert.deepEqual([limits.timeoutMs, limits.memoryMb], [777, 64]);
  assert.match(prompt, /Europe\/Berlin/);
});

test("each of many jobs gets its own answer and its own events", async () => {
  const jobs = Array.from({ length: 30 }, async (_, number) => {
    const events = [];
    const onEvent = (entry) => events.push(entry);
    assert.equal(await sandbox.run("reportStatus('step', `${data}`); data", number, { onEvent }), number);
    assert.deepEqual(events, [{ level: "status", kind: "step", message: `${number}` }]);
  });
  await Promise.all(jobs);
});

test("what onEvent throws cancels its job and rejects its call, and no other", async () => {
  const neighbour = sandbox.run("1");
  await assert.rejects(sandbox.execute(ENDLESS, null, { onEvent: () => assert.fail("mine") }), /mine/);
  assert.equal(await neighbour, 1);
  assert.deepEqual((await daemon.call("jobs")).jobs, []);
});

test("an aborted signal keeps the job from being sent", async () => {
  const { error, jobId } = await sandbox.execute("1", null, { signal: AbortSignal.abort() });
  assert.deepEqual([error.code, error.isSystemError, jobId], ["ABORTED", false, null]);
});

test("a signal ends a running job, and its logs are kept", async () => {
  const controller = new AbortController();
  const outcome = await sandbox.execute(ENDLESS, null, {
    signal: controller.signal,
    onEvent: () => controller.abort(),
  });
  assert.deepEqual([outcome.error.code, outcome.logs[0].message], ["ABORTED", "started"]);
});

test("many jobs share one listener on a signal, and all end with it", async () => {
  const controller = new AbortController();
  const started = latch();
  const options = { signal: controller.signal, onEvent: started.resolve };
  const jobs = Array.from({ length: 20 }, () => sandbox.execute(ENDLESS, null, options));
  await started;
  assert.equal(getEventListeners(controller.signal, "abort").length, 1);
  controller.abort();
  for (const { error } of await Promise.all(jobs)) assert.equal(error.code, "ABORTED");
});

test("close aborts the jobs in flight, and later calls are UNAVAILABLE", async () => {
  const closing = daemon.client();
  const outcome = await closing.execute(ENDLESS, null, { onEvent: () => closing[Symbol.asyncDispose]() });
  assert.equal(outcome.error.code, "ABORTED");
  await assert.rejects(closing.run("1"), { code: "UNAVAILABLE", retryable: false, message: /closed/ });
  await until(async () => (await daemon.call("jobs")).jobs.length === 0);
});
