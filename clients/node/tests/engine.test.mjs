import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { SandboxEngine } from "sandboxd";
import { newSocketPath, startDaemon, until } from "./support/daemon.mjs";
import { failure, fakeDaemon, success } from "./support/stand_ins.mjs";

const daemon = await startDaemon();
const engineWith = (config) =>
  new SandboxEngine({ ...(!config?.socket && daemon.address), timeout: 60_000, ...config });
const jobStarted = () => until(async () => (await daemon.call("jobs")).jobs.length > 0);

test("a function is called with the data", async () => {
  const { executionMs, ...result } = await engineWith().execute("(rows) => rows.filter(n => n > 1)", [1, 2]);
  assert.deepEqual(result, { ok: true, value: [2] });
  assert.ok(executionMs > 0);
});

test("an option that would be lost, or fail every job, is refused at once", () => {
  assert.throws(() => engineWith({ limits: { timeoutMs: 1 } }), /no option "limits". The options are timeout, memory/);
  assert.throws(() => engineWith({ timeout: 0 }), /"timeout" must be an integer, 1 or more/);
  assert.throws(() => engineWith({ memoryLimit: "64" }), /"memoryLimit" must be/);
});

test("each failure has its code and one string", async () => {
  for (const [expected, config, code, data, options] of [
    ["TIMEOUT", { timeout: 50 }, "() => { for (;;); }"],
    ["MEMORY", { memoryLimit: 16 }, "() => { const all = []; for (;;) all.push(new Array(1e5).fill(1)); }"],
    ["SYNTAX", {}, "(d) => {"],
    ["RUNTIME", {}, "(d) => d.a.b", {}],
    ["OUTPUT_TOO_LARGE", {}, "() => 'x'.repeat(2 ** 20 - 1)"],
    ["INVALID_CODE", {}, " "],
    ["INVALID_CODE", {}, undefined],
    ["INVALID_DATA", {}, "d => d", { f() {} }],
    ["UNAVAILABLE", { socket: newSocketPath(), retries: 0 }, "() => 1"],
    ["UNAVAILABLE", { memoryLimit: 1e6 }, "() => 1"],
    ["UNAVAILABLE", { profile: "absent" }, "() => 1"],
    ["ABORTED", {}, "() => 1", null, { signal: AbortSignal.abort() }],
  ]) {
    const { error, ...result } = await engineWith(config).execute(code, data, options);
    assert.deepEqual([result, typeof error], [{ ok: false, code: expected }, "string"]);
  }
  assert.equal((await engineWith().execute("() => 'x'.repeat(2 ** 20 - 2)")).ok, true);
  assert.match(
    (await engineWith().execute("(d) =>\n d.a.b", {})).error,
    /^TypeError: Cannot read .*\(line 2, column \d+\)/,
  );
});

test("the defaults are its own, and a long timeout lifts the CPU limit", async (t) => {
  const { address, received } = await fakeDaemon(t, () => success(1));
  for (const timeout of [undefined, 90_000]) await new SandboxEngine({ ...address, timeout }).execute("1");
  const rest = { memoryMb: 128, maxResultBytes: 1_048_576, maxLogBytes: 0 };
  assert.deepEqual(
    received.map(({ params }) => params.limits),
    [
      { timeoutMs: 5000, ...rest },
      { timeoutMs: 90_000, cpuMs: 90_000, ...rest },
    ],
  );
});

test("every other code of the daemon becomes one of the nine", async (t) => {
  const cases = [
    ...["QUEUE_FULL", "QUEUE_TIMEOUT", "WORKER_OOM_KILLED"].map((code) => [failure(code, true, true), "UNAVAILABLE"]),
    ...["WORKER_CRASHED", "SANDBOX_VIOLATION", "TOOL_UNAVAILABLE", "INTERNAL", "LATER"].map((code) => [
      failure(code, true, false),
      "UNAVAILABLE",
    ]),
    ...["NOT_FOUND", "SESSION_NOT_FOUND", "FORBIDDEN", "INVALID_CONFIG"].map((code) => [
      failure(code, false, false),
      "UNAVAILABLE",
    ]),
    ...["QUOTA_EXCEEDED", "LATER"].map((code) => [failure(code, false, false), "RUNTIME"]),
    [failure("TENANT_LIMIT", false, true), "UNAVAILABLE"],
    [failure("WORKER_OOM_KILLED", true, false), "MEMORY"],
  ];
  const { address } = await fakeDaemon(t, ({ params }) => params.data);
  const engine = new SandboxEngine({ ...address, retries: 0 });
  for (const [answer, code] of cases) assert.equal((await engine.execute("1", answer)).code, code, answer.error.code);
});

test("telemetry gets one event for each call, and a sink that throws loses no result", async () => {
  const events = [];
  const engine = engineWith().telemetry((event) => events.push(event));
  const start = Date.now();
  const { executionMs } = await engine.execute("() => 1");
  await engine.execute("() => x");
  assert.deepEqual(
    events.map((event) => ({ ...event, timestamp: event.timestamp >= start })),
    [
      { type: "sandbox.exec", ok: true, executionMs, timestamp: true },
      { type: "sandbox.exec", ok: false, executionMs: 0, errorCode: "RUNTIME", timestamp: true },
    ],
  );
  const warned = once(process, "warning");
  assert.equal((await engine.telemetry(() => assert.fail("full")).execute("() => 1")).value, 1);
  assert.match((await warned)[0].message, /sink failed: full/);
});

test("a signal and dispose each end a running job, and a disposed engine is UNAVAILABLE", async () => {
  const engine = engineWith();
  const controller = new AbortController();
  for (const [end, options] of [[() => controller.abort(), { signal: controller.signal }], [() => engine.dispose()]]) {
    const running = engine.execute("() => { for (;;); }", null, options);
    await jobStarted();
    assert.equal(engine.isDisposed, false);
    end();
    assert.equal((await running).code, "ABORTED");
  }
  engine.dispose();
  assert.deepEqual([engine.isDisposed, (await engine.execute("() => 1")).code], [true, "UNAVAILABLE"]);
});
