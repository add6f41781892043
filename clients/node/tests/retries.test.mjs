import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Sandbox } from "sandboxd";
import { daemonFor, latch, PATIENT, socketOnly, until } from "./support/daemon.mjs";
import { failure, fakeDaemon, lineOf, listen, success, throughRelay, vacancy } from "./support/stand_ins.mjs";

const BUSY = failure("QUEUE_FULL", true, true);
const tools = { pay() {} };

/** Its client is connected already, so the only timers are those between retries. */
async function busyDaemon(t, options) {
  const daemon = await fakeDaemon(t, ({ method }) => (method === "status" ? { ok: true } : BUSY), options);
  await daemon.sandbox.status();
  daemon.received.length = 0;
  return daemon;
}

test("a retryable outcome is sent again, twice by default, whatever its code", async (t) => {
  for (const [answer, options, attempts] of [
    [BUSY, {}, 3],
    [BUSY, { retries: 0 }, 1],
    [failure("OF_A_LATER_RELEASE", false, true), { retries: 4 }, 5],
    [failure("WORKER_CRASHED", true, false), {}, 1],
  ]) {
    const { sandbox, received } = await fakeDaemon(t, () => answer, options);
    await assert.rejects(sandbox.run("1", null, { tools }), { code: answer.error.code });
    assert.equal(received.length, attempts);
  }
});

test("the waits double, with jitter, up to a longest", async (t) => {
  const { sandbox } = await busyDaemon(t, { retries: 4, retryDelayMs: 5000 });
  const waits = [];
  const { setTimeout } = globalThis;
  t.mock.method(globalThis, "setTimeout", (callback, wait) => (waits.push(wait), setTimeout(callback)));
  const draws = [0, 0.5, 0, 0.5];
  t.mock.method(Math, "random", () => draws.shift());
  await sandbox.execute("1");
  assert.deepEqual(waits, [2500, 7500, 10_000, 22_500]);
});

test("a signal ends the wait between retries", async (t) => {
  const { sandbox, received } = await busyDaemon(t, { retryDelayMs: 1e6 });
  const controller = new AbortController();
  const { setTimeout } = globalThis;
  t.mock.method(globalThis, "setTimeout", (...args) => (setImmediate(() => controller.abort()), setTimeout(...args)));
  await assert.rejects(sandbox.run("1", null, { signal: controller.signal }), { code: "ABORTED" });
  assert.equal(received.length, 1);
});

test("a signal ends a call that the daemon never answers", async (t) => {
  const controller = new AbortController();
  const { sandbox, received } = await fakeDaemon(t, () => controller.abort());
  await assert.rejects(sandbox.run("1", null, { signal: controller.signal }), { code: "ABORTED" });
  await until(() => received.length === 2);
  assert.deepEqual([received[1].method, received[1].params], ["cancel", { job: received[0].id }]);
});

test("a job that is cancelled while it waits to be written is never sent", async (t) => {
  const { sandbox, received } = await fakeDaemon(t, () => success(1));
  await sandbox.run("first");
  const controller = new AbortController();
  const jobs = [sandbox.execute("second"), sandbox.execute("withdrawn", null, { signal: controller.signal })];
  controller.abort();
  assert.equal((await Promise.all(jobs))[1].error.code, "ABORTED");
  await sandbox.run("last");
  assert.deepEqual(
    received.map(({ params }) => params.code),
    ["first", "second", "last"],
  );
});

test("a job with tools waits for a daemon that starts late, and finds one that has restarted", async (t) => {
  const { address, place } = await vacancy(t);
  const sandbox = new Sandbox({ ...address, retries: 30, retryDelayMs: 10, limits: PATIENT });
  for (const round of [1, 2]) {
    const answer = sandbox.run("data", round, { tools });
    const daemon = await daemonFor(t, place);
    assert.equal(await answer, round);
    await daemon.stop();
  }
});

test("calls share a connection, and when it is lost only a job without tools runs again", async (t) => {
  const { sandbox, peers, cut } = await throughRelay(t, await daemonFor(t, { settings: ["pool.max_active=4"] }), {
    limits: PATIENT,
  });
  const [paid, started] = [latch(), latch()];
  let payments = 0;
  const pay = () => (++payments === 1 ? (paid.resolve(), latch()) : "paid twice");
  const paying = sandbox.execute("tools.pay()", null, { tools: { pay } });
  await paid;
  const controller = new AbortController();
  let starts = 0;
  const onEvent = () => (++starts === 1 ? started.resolve() : controller.abort());
  const code = "console.log(); await new Promise(done => setTimeout(done, 1e6))";
  const pure = sandbox.execute(code, null, { onEvent, signal: controller.signal });
  await started;
  assert.equal(peers.length, 1);
  cut();
  const { value, error } = await paying;
  assert.equal(value, undefined);
  assert.deepEqual([error.code, error.retryable], ["UNAVAILABLE", false]);
  assert.match(error.hint, /may have had effects/);
  await pure;
  assert.deepEqual([payments, starts, peers.length], [1, 2, 2]);
});

test("what may have changed a session is not sent again", async (t) => {
  const { sandbox, received } = await fakeDaemon(t, (_, peer, number) =>
    number === 1 ? { ok: true, session: "s" } : void peer.destroy(),
  );
  const session = await sandbox.session();
  for (const [call, attempts] of [
    [() => session.run("count++"), 1],
    [() => session.file.write("log", "x", { append: true }), 1],
    [() => session.file.delete("log"), 1],
    [() => sandbox.session(), 1],
    [() => session.file.read("log"), 3],
  ]) {
    const before = received.length;
    await assert.rejects(call(), { code: "UNAVAILABLE", retryable: attempts > 1 });
    assert.equal(received.length - before, attempts);
  }
  await session.close();
});

test("a job with a network may have sent a request, and is not sent again", async (t) => {
  const { address, received } = await fakeDaemon(t, (_, peer) => void peer.destroy());
  for (const [defaults, options] of [[{ network: "shop" }], [{}, { network: "shop" }]]) {
    const sandbox = new Sandbox({ ...address, ...defaults });
    await assert.rejects(sandbox.run("1", null, options), { code: "UNAVAILABLE", retryable: false });
  }
  assert.equal(received.length, 2);
});

test("of jobs written together, those that were cut off may run again, and one that arrived may not", async (t) => {
  const hangUp = (peer) => peer.once("data", () => peer.destroy());
  const { sandbox } = await listen(t, hangUp, { retries: 0 });
  const jobs = [null, "x".repeat(8 << 20), null].map((data) => sandbox.execute("1", data, { tools }));
  assert.deepEqual(
    (await Promise.all(jobs)).map(({ error }) => error.retryable),
    [false, true, true],
  );
});

test("an answer that was on its way is still read after a write has failed", socketOnly, async (t) => {
  const connected = latch();
  const { sandbox } = await listen(t, connected.resolve, { retries: 0 });
  const answered = sandbox.execute("1", null, { tools });
  const peer = await connected;
  await once(peer, "data");
  peer.write(lineOf({ id: 1, result: success("kept") }));
  peer.destroy();
  const { error } = await sandbox.execute("2", null, { tools });
  assert.deepEqual([(await answered).value, error.code, error.retryable], ["kept", "UNAVAILABLE", true]);
});

test("a draining daemon is left for its successor, and finishes the job that it has", async (t) => {
  const finish = latch();
  let draining;
  const { sandbox } = await fakeDaemon(t, async ({ params }, peer) => {
    draining ??= peer;
    if (params.code === "accepted") return success(await finish);
    return peer === draining ? failure("UNAVAILABLE", true, true) : success("from the successor");
  });
  const accepted = sandbox.run("accepted");
  assert.equal(await sandbox.run("new"), "from the successor");
  const closed = once(draining, "close");
  finish.resolve("from the old one");
  assert.equal(await accepted, "from the old one");
  await closed;
});
