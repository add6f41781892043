import assert from "node:assert/strict";
import { test } from "node:test";
import { PATIENT, startDaemon } from "./support/daemon.mjs";
import { throughRelay } from "./support/stand_ins.mjs";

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
    assert.deepEqual([await session.run("kept"), peers.length], [7, 2]);
  });
});

test("isolation is a default for jobs, and not for sessions", async () => {
  const reusing = daemon.client({ tenant: "reused", isolation: "tenant" });
  const outcomes = [];
  for (let job = 0; job < 5; job++) outcomes.push(await reusing.execute("1"));
  assert.ok(outcomes.some(({ stats }) => stats.reused));
  assert.equal((await reusing.execute("1", undefined, { isolation: "process" })).stats.reused, undefined);
  assert.equal(await reusing.session((session) => session.run("1")), 1);
});
