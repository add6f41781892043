import assert from "node:assert/strict";
import { chmodSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Sandbox } from "sandboxd";
import { daemonFor, newFolder, newSocketPath, overWebSocket, runModule, socketOnly } from "./support/daemon.mjs";
import { fakeDaemon, lineOf, listen, success } from "./support/stand_ins.mjs";

const errorAt = async (socket) => (await new Sandbox({ socket, retries: 0 }).execute("1")).error;

test("a program finds its daemon by the environment, and exits without closing the client", socketOnly, async (t) => {
  const [named, usersOwn] = await Promise.all([daemonFor(t), daemonFor(t)]);
  const source = `import { Sandbox } from "sandboxd";
    const sandbox = new Sandbox();
    await sandbox.run("new Promise(done => setTimeout(done, 20))");
    console.log((await sandbox.status()).pid);`;
  for (const [SANDBOXD_SOCKET, daemon] of [
    [named.socket, named],
    ["", usersOwn],
  ]) {
    const { stdout } = await runModule(source, { SANDBOXD_SOCKET, XDG_RUNTIME_DIR: dirname(usersOwn.socket) });
    assert.equal(stdout, `${(await daemon.call("status")).pid}\n`);
  }
});

test("a daemon that is missing or down is UNAVAILABLE, with the cause and the fix", socketOnly, async () => {
  const socket = newSocketPath();
  assert.deepEqual(await errorAt(socket), {
    code: "UNAVAILABLE",
    message: `Cannot connect to sandboxd at ${socket}: there is no such socket.`,
    hint: "Start sandboxd, name its socket with the option `socket` or SANDBOXD_SOCKET, or pass `private: true`.",
    isSystemError: true,
    retryable: true,
  });
  writeFileSync(socket, "");
  assert.match((await errorAt(socket)).message, /nothing listens there/);
  const farAway = new Sandbox({ socket: join(newFolder(), "x".repeat(120)) });
  await assert.rejects(farAway.run("1"), { code: "UNAVAILABLE", message: /too long/ });
  await assert.rejects(farAway.status(), { code: "UNAVAILABLE", message: /too long/ });
});

test("a forbidden socket is UNAVAILABLE, and says who may connect", socketOnly, async (t) => {
  const { socket } = await daemonFor(t);
  chmodSync(socket, 0);
  const { stdout } = await runModule(
    `import { Sandbox } from "sandboxd";
    if (process.getuid() === 0) process.setuid(65534);
    console.log(JSON.stringify((await new Sandbox().execute("1")).error));`,
    { SANDBOXD_SOCKET: socket },
  );
  const { code, retryable, message, hint } = JSON.parse(stdout);
  assert.deepEqual([code, retryable], ["UNAVAILABLE", false]);
  assert.match(`${message} ${hint}`, /permission denied.*socket\.group/);
});

test("a draining daemon is UNAVAILABLE, and says so", async (t) => {
  const daemon = await daemonFor(t);
  await daemon.call("drain");
  await assert.rejects(daemon.client({ retryDelayMs: 1 }).run("1"), {
    code: "UNAVAILABLE",
    message: /draining/,
    hint: /./,
  });
});

test("a daemon with too many connections is UNAVAILABLE, and even a job with tools may be sent again", async (t) => {
  const daemon = await daemonFor(t, { settings: [`${overWebSocket ? "http" : "socket"}.max_connections=1`] });
  await daemon.client().status();
  for (let round = 0; round < 20; round++) {
    const refused = daemon.client({ retries: 0 }).run("1", "x".repeat(round << 16), { tools: { pay() {} } });
    await assert.rejects(refused, { code: "UNAVAILABLE", retryable: true, message: /too many connections/i });
  }
});

test("lines are read however they are cut, with CRLF and blank lines too", socketOnly, async (t) => {
  const { sandbox } = await fakeDaemon(t, async ({ id }, peer) => {
    for (const byte of Buffer.from(`\r\n${lineOf({ id, result: success("é€😀") }).trim()}\r\n`)) {
      peer.write(Buffer.of(byte));
      await nextTurn();
    }
  });
  assert.equal(await sandbox.run("1"), "é€😀");
});

test("what a later daemon adds is passed on or ignored", async (t) => {
  const malformed = [{ $bigint: "x" }, { $bytes: 1 }, { $later: 1 }];
  const { sandbox, received } = await fakeDaemon(t, ({ id, method }, peer) => {
    if (!method) return void peer.write(lineOf({ id: 1, result: { ...success(malformed), extra: 1 } }));
    peer.write(lineOf({ method: "later" }) + lineOf({ id: 99, result: { ok: true } }));
    peer.write(lineOf({ method: "event", params: { job: id, level: "later", extra: 1 } }));
    peer.write(lineOf({ id: "c1", method: "later", params: {} }));
  });
  const events = [];
  const outcome = await sandbox.execute("1", null, { onEvent: (entry) => events.push(entry), later: true });
  assert.deepEqual([outcome.value, outcome.extra, events], [malformed, 1, [{ level: "later", extra: 1 }]]);
  assert.deepEqual([received[0].params.later, received[1].error.code], [true, -32601]);
});

test("a peer that is no daemon fails the call, and not the process", async (t) => {
  for (const answer of [
    "HTTP/1.1 400 Bad Request\r\n",
    "null\n",
    lineOf({ id: 1, result: {} }),
    lineOf({ id: null, error: { code: -32700, message: "no" } }),
  ]) {
    const { sandbox } = await listen(t, (peer) => peer.once("data", () => peer.write(answer)), { retries: 0 });
    await assert.rejects(sandbox.run("1"), { code: "UNAVAILABLE", message: /was lost/ });
  }
});
