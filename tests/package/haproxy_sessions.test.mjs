// The shipped HAProxy configuration in front of two daemons. The tests are the steps of one story, in order.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { Sandbox } from "../../clients/node/src/index.mjs";
import { PATIENT, startDaemon } from "../support/daemon.mjs";
import { newFolder, root, start, until } from "../support/processes.mjs";

const haproxy = ["/usr/sbin/haproxy", "/usr/local/sbin/haproxy"].find(existsSync);
const folder = newFolder();
const bind = join(folder, "haproxy.sock");
const control = join(folder, "control.sock");
const token = "the-token-of-app";

// Stands for the network between the clients and HAProxy, and can cut their connections.
const links = new Set();
const network = createServer((near) => {
  links.add(near.on("close", () => links.delete(near)));
  const far = connect(bind);
  for (const socket of [near, far]) socket.on("error", () => {}).on("close", () => (near.destroy(), far.destroy()));
  near.pipe(far).pipe(near);
});

let a, b, proxy, url;
const callers = [];

async function startBackend() {
  // Without cgroups, a daemon that is killed leaves nothing behind.
  const settings = ["http.listen=127.0.0.1:0", `clients.app.token_file=${folder}/token`, "confinement.cgroups=off"];
  const daemon = await startDaemon({ settings });
  const { http } = await daemon.call("status");
  return Object.assign(daemon, { http });
}

async function startProxy() {
  const env = { SANDBOXD_BIND: bind, SANDBOXD_A: a.http, SANDBOXD_B: b.http };
  proxy = start(haproxy, ["-W", "-S", control, "-db", "-f", join(root, "packaging/haproxy/haproxy.cfg")], env);
  await until(async () => (await fetch(`${url}/healthz`).catch(() => {}))?.ok);
}

/** Does `action`, and waits for HAProxy to log `words`. */
async function untilLogged(words, action) {
  const start = proxy.output.stderr.length;
  await action();
  await until(() => proxy.output.stderr.includes(words, start));
}

/** Each has a fixed key, so that the hash spreads them alike in every run, and a session that knows that key. */
async function addCallers(count) {
  const added = [];
  while (added.length < count) {
    const key = `key-${callers.length}`;
    const sandbox = new Sandbox({ url, token, affinity: key, limits: PATIENT, retries: 8, retryDelayMs: 50 });
    const session = await sandbox.session();
    await session.run("const key = data", key);
    added.push({ key, sandbox, session, pid: (await sandbox.status()).pid });
    callers.push(added.at(-1));
  }
  return added;
}

const heldBy = (daemon) => callers.filter(({ pid }) => pid === daemon.pid);

async function expectSessionsAfterReconnect(some) {
  for (const link of links) link.destroy();
  for (const { key, sandbox, session } of some) {
    // This only reads, so the client sends it again if it had not yet seen the cut.
    await sandbox.status();
    assert.equal(await session.run("key"), key);
  }
}

describe("behind HAProxy", { skip: !haproxy && "haproxy is not installed" }, () => {
  before(async () => {
    writeFileSync(join(folder, "token"), token);
    [a, b] = await Promise.all([startBackend(), startBackend()]);
    await once(network.listen(0, "127.0.0.1").unref(), "listening");
    url = `http://127.0.0.1:${network.address().port}`;
    await startProxy();
  });
  after(async () => {
    for (const { sandbox } of callers) await sandbox.close();
    for (const link of links) link.destroy();
  });

  test("sessions are spread over the daemons, and found again after a reconnect", async () => {
    await addCallers(10);
    assert.ok(heldBy(a).length >= 2 && heldBy(b).length >= 2);
    await expectSessionsAfterReconnect(callers.toReversed());
  });

  test("a POST with the key reaches the session", async () => {
    for (const { key, session } of callers) {
      const body = JSON.stringify({ code: "key", session: session.id, limits: PATIENT });
      const headers = { authorization: `Bearer ${token}` };
      const answer = await fetch(`${url}/v1/execute?affinity=${key}`, { method: "POST", headers, body });
      assert.equal((await answer.json()).value, key);
    }
  });

  test("they are found after HAProxy has restarted, and forgotten everything", async () => {
    proxy.kill();
    await proxy.ended;
    await startProxy();
    await expectSessionsAfterReconnect(callers.toReversed());
  });

  test("those that were opened while a daemon was out stay where they are when it is back", async () => {
    await untilLogged("sessions/a is DOWN", () => a.call("drain"));
    for (const { pid } of await addCallers(8)) assert.equal(pid, b.pid);
    await untilLogged("sessions/a is UP", () => a.call("drain", { resume: true }));
    await expectSessionsAfterReconnect(callers);
  });

  test("and also after HAProxy has reloaded", async () => {
    // HAProxy hands its table on only once it has given up waiting for its own from a predecessor and from peers.
    const RESYNC_FINISHED = 3;
    await until(async () => {
      const [, flags] = /flags=(\w+)/.exec(await text(connect(control).end("@1 show peers\n")));
      return (flags & RESYNC_FINISHED) === RESYNC_FINISHED;
    });
    await untilLogged("Former worker", async () => {
      await untilLogged("Loading success", () => proxy.kill("SIGUSR2"));
      for (const link of links) link.destroy();
    });
    await expectSessionsAfterReconnect(callers);
  });

  test("a daemon is drained and then killed: only its own sessions are lost, and their callers are told", async () => {
    const [finisher, victim] = heldBy(a);
    const [finishing, cutOff, bystanding] = await Promise.all(
      [finisher, victim, heldBy(b)[0]].map(async ({ session }) => {
        const [called, answer] = [Promise.withResolvers(), Promise.withResolvers()];
        const tools = { wait: () => (called.resolve(), answer.promise) };
        const outcome = session.execute("await tools.wait()", null, { tools });
        await called.promise;
        return { outcome, answer: answer.resolve };
      }),
    );

    // This drain never ends, since one job is still running when the daemon dies.
    await untilLogged("sessions/a is DOWN", () => void a.call("drain").catch(() => {}));
    finishing.answer("finished");
    assert.equal((await finishing.outcome).value, "finished");
    assert.equal(await finisher.sandbox.run("'moved'"), "moved");

    await a.stop("SIGKILL");
    const { error } = await cutOff.outcome;
    assert.deepEqual([error.code, error.isSystemError, error.retryable], ["UNAVAILABLE", true, false]);
    bystanding.answer("unharmed");
    assert.equal((await bystanding.outcome).value, "unharmed");

    await expectSessionsAfterReconnect(heldBy(b));
    for (const { sandbox, session } of heldBy(a)) {
      assert.equal((await sandbox.status()).pid, b.pid);
      assert.equal((await session.execute("key")).error.code, "SESSION_NOT_FOUND");
      assert.equal(await sandbox.session({}, (fresh) => fresh.run("typeof key")), "undefined");
    }
  });
});
