import assert from "node:assert/strict";
import { test } from "node:test";
import { daemonFor, latch, overWebSocket, PATIENT, startDaemon } from "./support/daemon.mjs";
import { throughRelay, vacancy } from "./support/stand_ins.mjs";

const daemon = await startDaemon();
const sandbox = daemon.client();
const assertClosed = (session) => assert.rejects(session.run("1"), { code: "SESSION_NOT_FOUND" });

test("a session keeps its variables until it is disposed of", async () => {
  const session = await sandbox.session();
  await session.run("let total = data", 40);
  assert.equal(await session.run("total + await tools.two()", null, { tools: { two: () => 2 } }), 42);
  assert.equal(await sandbox.run("typeof total"), "undefined");
  await session[Symbol.asyncDispose]();
  await assertClosed(session);
  await session.close();
});

test("a scope closes its session, whether it returns or throws", async () => {
  let kept;
  assert.equal(await sandbox.session((session) => (kept = session).run("1")), 1);
  await assertClosed(kept);
  await assert.rejects(
    sandbox.session({ idleTimeoutMs: 60_000 }, (session) => (kept = session).run("x")),
    { code: "RUNTIME" },
  );
  await assertClosed(kept);
});

test("a session's terms go over the client's, and hold for its jobs", async () => {
  await daemon.client({ tenant: "acme" }).session({ limits: { maxResultBytes: 4 } }, async (session) => {
    await assert.rejects(session.run("'a long text'"), { code: "OUTPUT_TOO_LARGE" });
    assert.equal((await daemon.call("sessions")).sessions[0].tenant, "acme");
  });
  await assert.rejects(sandbox.session({ profile: "none" }), { code: "NOT_FOUND" });
});

test("a session outlives its connection", async (t) => {
  const { sandbox: relayed, peers, cut } = await throughRelay(t, daemon, { limits: PATIENT });
  await relayed.session(async (session) => {
    await session.run("const kept = 7");
    cut();
    // On TCP a write succeeds until the loss is known, and a job that was written is not sent again.
    if (overWebSocket) await relayed.status();
    assert.deepEqual([await session.run("kept"), peers.length], [7, 2]);
  });
});

test("another client attaches to a session by its id, and only as its tenant", async () => {
  await sandbox.session({ tenant: "acme" }, async ({ id }) => {
    const attached = daemon.client({ tenant: "acme" }).attach(id);
    await attached.file.write("a.txt", "kept");
    assert.equal(await attached.run("require('fs').readFileSync('a.txt', 'utf8')"), "kept");
    for (const stranger of [daemon.client({ tenant: "other" }).attach(id), sandbox.attach(id, { tenant: "other" })]) {
      await assertClosed(stranger);
      await assert.rejects(stranger.file.read("a.txt"), { code: "SESSION_NOT_FOUND" });
      await stranger.close();
    }
    assert.equal(await attached.run("1"), 1);
  });
});

test("when its daemon dies, a session's running job and its next are both told", async (t) => {
  const { address, place } = await vacancy(t);
  const doomed = await daemonFor(t, { ...place, settings: ["confinement.cgroups=off"] });
  const session = await doomed.client(address).session();
  const started = latch();
  const running = session.execute("tools.wait()", null, { tools: { wait: () => (started.resolve(), latch()) } });
  await started;
  await doomed.stop("SIGKILL");
  const { error } = await running;
  assert.deepEqual([error.code, error.retryable], ["UNAVAILABLE", false]);
  await daemonFor(t, place);
  await assert.rejects(session.run("1"), { code: "SESSION_NOT_FOUND", hint: /./ });
});

test("isolation is a default for jobs, and not for sessions", async () => {
  const reusing = daemon.client({ tenant: "reused", isolation: "tenant" });
  const outcomes = [];
  for (let job = 0; job < 5; job++) outcomes.push(await reusing.execute("1"));
  assert.ok(outcomes.some(({ stats }) => stats.reused));
  assert.equal((await reusing.execute("1", undefined, { isolation: "process" })).stats.reused, undefined);
  assert.equal(await reusing.session((session) => session.run("1")), 1);
});
