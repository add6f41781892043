import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterEach, test } from "node:test";
import { newFolder, program, sandboxctl, start, until } from "../support/processes.mjs";
import { upgrade } from "./support/peer.mjs";
import { bearer, FOREVER, RemoteDaemon, startRemoteDaemon } from "./support/scene.mjs";

const daemon = await startRemoteDaemon();

afterEach(async () => {
  daemon.prepare({});
  assert.equal((await daemon.call("reload")).ok, true);
});

test("a client sees only its own jobs and sessions, and an administrator everyone's", async () => {
  const [app, other, ops] = await Promise.all(["app", "other", "ops"].map((name) => daemon.connect(name)));
  const { session } = await app.call("session.open");
  const outcome = app.call("execute", { code: FOREVER });
  const { jobId, caller, uid } = await daemon.waitingJob();
  assert.deepEqual([caller, uid], ["@app", null]);

  assert.deepEqual((await other.call("jobs")).jobs, []);
  assert.deepEqual((await other.call("sessions")).sessions, []);
  assert.equal((await other.call("kill", { jobId })).error.code, "NOT_FOUND");
  for (const [method, params] of [["execute", { code: "1" }], ["file.list"], ["session.close"], ["session.kill"]])
    assert.equal((await other.call(method, { session, ...params })).error.code, "SESSION_NOT_FOUND");
  assert.match((await other.call("reload")).error.message, /admin = true/);
  assert.equal((await other.call("status")).workers, undefined);

  assert.equal((await (await daemon.connect("app")).call("jobs")).jobs[0].jobId, jobId);
  assert.equal((await ops.call("sessions")).sessions[0].caller, "@app");
  assert.equal((await ops.call("kill", { jobId })).killed, true);
  assert.equal((await outcome).error.message, "The job was killed by @ops.");
  await app.call("session.close", { session });
});

test("a client has its own share, and its own rewound workers", async () => {
  await daemon.reload(`users."@app".max_active = 1`);
  const [app, other] = [await daemon.connect("app"), await daemon.connect("other")];
  for (const peer of [app, app, other, other]) peer.call("execute", { code: FOREVER });
  const states = async () => (await daemon.jobs()).map(({ caller, state }) => `${caller} ${state}`).sort();
  await until(async () => `${await states()}` === "@app queued,@app waiting,@other waiting,@other waiting");
  for (const { jobId } of await daemon.jobs()) await daemon.call("kill", { jobId });

  const pids = { app: new Set(), other: new Set() };
  for (let round = 0; round < 4; round++) {
    for (const [name, peer] of Object.entries({ app, other })) {
      const outcome = peer.call("execute", {
        code: "await tools.t()",
        tools: ["t"],
        tenant: "same",
        isolation: "tenant",
      });
      const { id } = await peer.next();
      pids[name].add((await peer.call("jobs")).jobs[0].pid);
      peer.send(JSON.stringify({ jsonrpc: "2.0", id, result: 1 }));
      await outcome;
    }
  }
  assert.ok(pids.app.isDisjointFrom(pids.other));
  assert.ok(pids.app.size < 4, "no worker was used again");
});

test("a client can be listed for a workspace and a network", async () => {
  await daemon.reload(`workspaces.docs = { path = "${newFolder()}", users = ["@app"] }
    networks.own = { users = ["@app"], allow = ["${daemon.url}"], allow_private = ["127.0.0.1"] }`);
  const [app, other] = [await daemon.connect("app"), await daemon.connect("other")];
  const probe = { code: `(await fetch("${daemon.url}/livez")).status`, network: "own" };
  assert.equal((await app.call("execute", probe)).value, 200);
  assert.equal((await app.call("session.open", { workspace: "docs" })).ok, true);
  assert.match((await other.call("execute", probe)).error.message, /is not for @other/);
  assert.equal((await other.call("session.open", { workspace: "docs" })).error.code, "FORBIDDEN");
});

test("@http gets tools but no session; a client's token works on the HTTP routes too", async () => {
  const shared = await daemon.connect("http");
  assert.equal((await shared.call("execute", { code: "6 * 7", tools: ["unused"] })).value, 42);
  assert.equal((await shared.call("session.open")).error.code, "FORBIDDEN");

  const app = await daemon.connect("app");
  const { session } = await app.call("session.open");
  await app.call("execute", { session, code: "var kept = 5" });
  assert.equal((await (await daemon.post("app", { session, code: "kept" })).json()).value, 5);
  assert.equal((await daemon.post("other", { session, code: "kept" })).status, 404);
  assert.equal((await daemon.post("http", { session, code: "kept" })).status, 400);
  for (const [name, status] of Object.entries({ app: 403, ops: 200, http: 200 }))
    assert.equal((await fetch(`${daemon.url}/metrics`, { headers: bearer(name) })).status, status);
});

test("a reload rotates a token: connections of the old one close, and the sessions stay", async () => {
  const old = await daemon.connect("app");
  const { session } = await old.call("session.open");
  await old.call("execute", { session, code: "var kept = 5" });
  old.call("execute", { code: FOREVER });
  const posted = daemon.post("app", { code: FOREVER }).catch(() => "closed");
  await until(async () => (await daemon.jobs()).length === 2);

  daemon.write("app.token", "app-token\nnew-token\n");
  await daemon.reload();
  const renewed = await daemon.connect("new");
  assert.equal((await old.call("jobs")).jobs.length, 2);

  daemon.write("app.token", "new-token\n");
  await daemon.reload();
  await daemon.noJobs();
  assert.deepEqual(await old.closed, { code: 1008, reason: "The token was withdrawn." });
  assert.equal(await posted, "closed");
  assert.equal((await daemon.upgrade(bearer("app"))).status, 401);
  assert.equal((await renewed.call("execute", { session, code: "kept" })).value, 5);
});

test("a reload changes what an open connection may do, and a token that changes hands is withdrawn", async () => {
  const [ops, app] = [await daemon.connect("ops"), await daemon.connect("app")];
  daemon.configure("");
  daemon.write("app.token", "other-token");
  daemon.write("other.token", "app-token");
  assert.equal((await ops.call("reload")).ok, true);
  assert.equal((await ops.call("reload")).error.code, "FORBIDDEN");
  assert.equal(await app.call("jobs"), undefined);
});

test("a mistake about clients is refused by name, and the old tokens stay", async () => {
  const app = await daemon.connect("app");
  for (const [toml, expected] of [
    [`clients.twin.token_file = "app.token"`, /clients.app.token_file and clients.twin.token_file hold the same token/],
    [`clients.twin.token_file = "http.token"`, /http.token_file and clients.twin.token_file hold the same/],
    [`clients.gone.token_file = "gone.token"`, /clients.gone.token_file: .*No such file/],
    [`clients.bare.admin = true`, /clients.bare.token_file: a file of tokens is required/],
    [`clients.http.token_file = "ops.token"`, /other than "http"/],
    [`clients."a b".token_file = "ops.token"`, /needs a name of letters/],
    [`users."@ap".weight = 2`, /there is no \[clients.ap\]/],
    [`workspaces.w = { path = "/w", users = ["@http"] }`, /@http gets no sessions/],
    [`http.allowed_origins = ["*"]`, /http.allowed_origins: "\*" does not start with http/],
    [`http.tls_cert = "cert.pem"`, /TLS needs both/],
  ]) {
    const { error } = await daemon.reload(toml);
    assert.match(error.message, expected);
    assert.doesNotMatch(error.message, /app-token/);
  }
  assert.equal((await app.call("jobs")).ok, true);
});

test("a history of version 1 gains the caller's name, and each client reads only its own", async (t) => {
  const state = newFolder();
  const file = new DatabaseSync(join(state, "history.db"), { timeout: 60_000 });
  file.exec(readFileSync(new URL("support/history-v1.sql", import.meta.url), "utf8"));
  const oldRows = () => file.prepare("SELECT * FROM jobs WHERE id <= 3").all();
  const before = oldRows();

  // A private daemon keeps no history.
  const own = new RemoteDaemon();
  const settings = ["http.listen=127.0.0.1:0", "pool.warm=1", "pool.start_timeout=2m", "limits.timeout=1m"];
  const flags = ["--socket", own.socket, "--state-dir", state, "--config", own.prepare({})];
  const child = start(program, [...flags, ...settings.flatMap((setting) => ["--set", setting])]);
  t.after(() => child.kill() && once(child, "exit"));
  const [, url] = await until(() => /url=(\S+)\n[^]*listening/.exec(child.output.stderr));
  const connect = async (name) => (await upgrade(url, bearer(name))).peer;
  const callersSeenBy = async (peer) => (await peer.call("history")).jobs.map(({ caller }) => caller);
  const [app, other, shared, ops] = await Promise.all(["app", "other", "http", "ops"].map(connect));

  assert.deepEqual(await callersSeenBy(ops), ["1000", "@http", "0"]);
  for (const peer of [app, other, shared]) await peer.call("execute", { code: "1" });
  assert.deepEqual(await callersSeenBy(ops), ["@http", "@other", "@app", "1000", "@http", "0"]);
  assert.deepEqual(await callersSeenBy(app), ["@app"]);
  assert.deepEqual(await callersSeenBy(shared), ["@http", "@http"]);
  const { tenants } = await ops.call("metrics");
  assert.deepEqual(tenants.map(({ caller }) => caller).sort(), ["0", "1000", "@app", "@http", "@other"]);
  assert.match((await start(sandboxctl, ["--socket", own.socket, "history"]).ended).stdout, /@other/);

  await until(() => file.prepare("SELECT count(*) AS rows FROM jobs").get().rows === 6);
  assert.equal(file.prepare("PRAGMA user_version").get().user_version, 2);
  assert.deepEqual(
    oldRows().map((row) => ({ ...row })),
    before.map((row) => ({ ...row, caller: null })),
  );
});
