// The broker as a process, and servers that behave badly.

import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { Daemon, PATIENT } from "../support/daemon.mjs";
import { newFolder, program, start, until } from "../support/processes.mjs";
import { makeAuthority } from "./support/certificates.mjs";
import { fileWith, startScene, tomlOf } from "./support/scene.mjs";
import { startServer } from "./support/servers.mjs";

const TOKEN = "a-token-that-is-long-enough-for-metrics";
const bomb = gzipSync(Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(4e6)))));
const held = Promise.withResolvers();
const later = Promise.withResolvers();
const gate = Promise.withResolvers();
const routes = {
  later: (_, response) => later.promise.then(() => response.end()),
  held: (_, response) => held.promise.then(() => response.end("let go")),
  gate: (_, response) => gate.promise.then(() => response.end()),
  bomb: (_, response) => response.writeHead(200, { "content-encoding": "gzip, gzip" }).end(bomb),
};
const authority = makeAuthority();
const plain = await startServer({ routes });
const secure = await startServer({ tls: authority.issue("IP:127.0.0.1") });
const networks = { web: { allow: [plain.origin, secure.origin], ca_file: authority.file } };
const settings = ["egress.max_requests=40", "egress.max_memory=256MB", "http.listen=127.0.0.1:0"];
const { daemon, attempt, execute, valueOf, reload } = await startScene(networks, {
  settings: [...settings, `http.token_file=${fileWith(TOKEN)}`],
});

const brokerPid = () =>
  until(async () => (({ state, pid }) => state === "ready" && pid)((await daemon.call("status")).broker));
const requests = async () => (await daemon.call("stats")).requests;
const jobOf = (tenant) => until(async () => (await daemon.call("jobs")).jobs.find((job) => job.tenant === tenant));

async function end(tenant, outcome) {
  await daemon.call("kill", { jobId: (await jobOf(tenant)).jobId });
  equal((await outcome).error.code, "ABORTED");
  await until(async () => (await requests()).open === 0);
}

test("the kernel shows the broker unprivileged, filtered and capped", async () => {
  const pid = await brokerPid();
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  for (const line of [/^Seccomp:\s2$/m, /^NoNewPrivs:\s1$/m, /^CapEff:\s0+$/m, /^Uid:\s[1-9]/m]) match(status, line);
  match(readFileSync(`/proc/${pid}/limits`, "utf8"), /Max data size +268435456 +268435456/);
});

test("a bad server fails only its own request", async () => {
  const pid = await brokerPid();
  const failures = {
    endless: "RESPONSE_TOO_LARGE",
    bomb: "RESPONSE_TOO_LARGE",
    headers: "UND_ERR_HEADERS_OVERFLOW",
    redirect: "redirect count exceeded",
    cut: "UND_ERR_SOCKET",
    garbage: "ERR_INVALID_HTTP_RESPONSE",
  };
  for (const [route, code] of Object.entries(failures)) equal(await attempt(`${plain.origin}/${route}`), code, route);
  equal(await attempt(`${secure.origin}/endless`), "RESPONSE_TOO_LARGE");
  const limits = { maxResponseBytes: 1000 };
  for (const route of ["bytes?", "encoded?as=br&"]) {
    notEqual(await attempt(`${plain.origin}/${route}size=1000`, {}, { limits }), "RESPONSE_TOO_LARGE");
    equal(await attempt(`${plain.origin}/${route}size=1001`, {}, { limits }), "RESPONSE_TOO_LARGE");
  }
  const raw = "new Promise((done) => require('http').get(data, (r) => r.on('error', (e) => done(e.code)).resume()))";
  equal(await valueOf(raw, `${plain.origin}/endless`), "RESPONSE_TOO_LARGE");
  equal(await brokerPid(), pid);
});

test("a body that drips is waited for as a tool is, and ends with the job", async () => {
  const script = "(await fetch(data)).text()";
  const { error } = await execute(script, `${plain.origin}/drip`, { limits: { toolWaitMs: 500 } });
  deepEqual([error.code, error.retryable], ["TIMEOUT", false]);
  await until(() => plain.requests.every(({ isClosed }) => isClosed));
});

test("a body that is not read holds the server back", async () => {
  const script = "const response = await fetch(data); await new Promise((wake) => setTimeout(wake, 1e6))";
  const before = plain.requests.length;
  const outcome = execute(script, `${plain.origin}/endless`, { tenant: "slow", limits: { maxResponseBytes: 2 ** 30 } });
  const seen = await until(() => plain.requests[before]);
  await until(async () => seen.bytes === (await sleep(200), seen.bytes));
  // Nearly all of that lies in the kernel's buffers.
  ok(seen.bytes < 5e7 && !seen.isClosed, `${seen.bytes}`);
  await end("slow", outcome);
});

test("unread bodies cannot take the broker to its memory cap", async () => {
  const small = await startScene(networks, { settings: ["egress.max_memory=64MB"] });
  async function script(origin) {
    const unread = [];
    while (unread.length < 90) unread.push(await fetch(`${origin}/endless`));
    const last = await (await fetch(origin)).text();
    return [last, await unread[0].bytes().catch((error) => error.cause.code)];
  }
  const before = secure.requests.length;
  const patient =
    "const { body } = await fetch(data[0]); await fetch(data[1]); (await new Response(body).bytes()).length";
  const other = small.valueOf(patient, [`${secure.origin}/bytes?size=9000000`, `${plain.origin}/later`], {
    tenant: "other",
  });
  await until(() => secure.requests[before]);
  deepEqual(await small.valueOf(script, secure.origin), ["hello", "ENOBUFS"]);
  later.resolve();
  equal(await other, 9e6);
  await small.daemon.stop();
});

test("look-ups that cancelled requests leave behind are bounded for each tenant", async () => {
  const scene = await startScene({ any: { allow: ["*"] } }, { zone: { "a.test": ["127.0.0.1"] } });
  async function script(url) {
    for (let n = 0; n < 300; n++) {
      const controller = new AbortController();
      const request = fetch(`http://${n}.silent.test`, { signal: controller.signal }).catch(() => {});
      controller.abort();
      await request;
    }
    return fetch(url).catch((error) => error.cause?.code);
  }
  equal(await scene.valueOf(script, `http://a.test:${plain.port}`, { limits: { maxRequests: 400 } }), "EAI_AGAIN");
  equal(await scene.attempt(`http://a.test:${plain.port}`, {}, { tenant: "other" }), "hello");
});

/** A copy of the daemon, whose broker is the script `broker` or is missing. */
async function startWithBroker(broker, ...sets) {
  const copy = join(newFolder(), "sandboxd");
  copyFileSync(program, copy);
  if (broker) writeFileSync(`${copy}-egress`, broker, { mode: 0o755 });
  const alone = new Daemon();
  const words = ["--private", "--socket", alone.socket, "--config", fileWith(tomlOf(networks))];
  const all = [`pool.worker_program=${program}-worker`, "pool.start_timeout=2m", "pool.queue_timeout=2m", ...sets];
  const child = start(copy, [...words, ...all.flatMap((setting) => ["--set", setting])]);
  await until(() => child.output.stdout);
  const job = { code: "(await fetch(data)).text()", data: plain.origin, network: "web", limits: PATIENT };
  return { request: () => alone.call("execute", job), output: child.output };
}

test("a job whose request finds no broker can be retried", async () => {
  const { error } = await (await startWithBroker()).request();
  deepEqual([error.code, error.retryable], ["UNAVAILABLE", true]);
  match(error.message, /sandboxd-egress/);
});

test("a broker that hangs is replaced, and the job is not blamed", async () => {
  const hangsOnce = `#!${execFileSync("python", ["-c", "import sys; print(sys.executable)"]).toString().trim()}
import os, socket, sys
if os.path.exists(__file__ + ".ran"): os.execv("${program}-egress", sys.argv)
open(__file__ + ".ran", "w")
supervisor = socket.socket(fileno=3)
supervisor.send(b"ready")
stream = os.fdopen(socket.recv_fds(supervisor, 16, 1)[1][0], "rb", 0)
ping = bytes(8) + bytes([5]) + bytes(23)
while b"GET" not in (message := stream.read(4096)):
    if ping in message: os.write(stream.fileno(), ping.replace(bytes([5]), bytes([9])))
supervisor.recv(1)`;
  const { request, output } = await startWithBroker(hangsOnce, "egress.stall_timeout=2s");
  const { code, isSystemError } = (await request()).error;
  deepEqual([code, isSystemError], ["UNAVAILABLE", true]);
  await until(() => output.stderr.includes("did not answer within egress.stall_timeout"));
  equal((await request()).value, "hello");
});

test("a broker that waits for a slow server is not taken for hung", async () => {
  const scene = await startScene(networks, { settings: ["egress.stall_timeout=2s"] });
  const script = "await fetch(data, { signal: AbortSignal.timeout(3000) }).catch((error) => error.name)";
  equal(await scene.valueOf(script, `${plain.origin}/silent`), "TimeoutError");
});

test("a job stays retryable until a request has left", async () => {
  const closed = await startServer();
  closed.server.close();
  const scene = await startScene({ any: { allow: ["*"] } }, { zone: { "inner.test": ["127.0.0.2"] } });
  const script = "await fetch(data).catch(() => {}); await new Promise((wake) => setTimeout(wake, 1e6))";
  // Only a failure of the system is retryable at all, so each job's worker is killed.
  async function isRetryableAfter(url) {
    const outcome = scene.execute(script, url);
    const { jobId, pid } = await until(async () => (await scene.daemon.call("jobs")).jobs.find((job) => job.pid));
    await until(() => scene.records().some((record) => record.jobId === jobId && record.message === "request"));
    // Without a cgroup, SIGKILL is never retryable: it may have been the OOM killer's.
    process.kill(pid, "SIGTERM");
    return (await outcome).error.retryable;
  }
  for (const url of ["http://unknown.test", `http://inner.test:${plain.port}`, closed.origin, secure.origin])
    equal(await isRetryableAfter(url), true, url);
  for (const url of [plain.origin, `${plain.origin}/hangup`]) equal(await isRetryableAfter(url), false, url);
});

test("a request that waits for a place gets the rules and the secrets of a reload", async () => {
  const other = await startServer();
  const file = fileWith("old");
  const secrets = { key: { origin: plain.origin, header: "X-Key", file } };
  const scene = await startScene(
    { web: { allow: [plain.origin, other.origin], secrets } },
    { settings: ["egress.max_requests=2"] },
  );
  const script = (urls) =>
    Promise.all(
      urls.map((url) =>
        fetch(url).then(
          ({ status }) => status,
          ({ code }) => code,
        ),
      ),
    );
  const outcome = scene.valueOf(script, [`${plain.origin}/gate`, other.origin, plain.origin]);
  await until(async () => (await scene.daemon.call("stats")).requests.queued === 2);
  writeFileSync(file, "new");
  ok((await scene.reload({ web: { allow: [plain.origin], secrets } })).ok);
  gate.resolve();
  deepEqual(await outcome, [200, "NETWORK_DENIED", 200]);
  deepEqual([other.connections, plain.requests.at(-1).headers["x-key"]], [0, "new"]);
});

test("a POST is never sent twice, though a GET may be", async () => {
  for (const [method, isRepeated] of Object.entries({ POST: false, GET: true })) {
    await attempt(plain.origin);
    const before = plain.requests.length;
    equal(await attempt(`${plain.origin}/hangup`, { method }), "UND_ERR_SOCKET");
    equal(plain.requests.length - before > 1, isRepeated);
  }
});

test("a broker whose settings have changed is replaced at once, and the old one finishes its requests", async () => {
  const scene = await startScene(networks);
  const pid = async () => (await scene.daemon.call("status")).broker.pid;
  const before = plain.requests.length;
  const outcome = scene.attempt(`${plain.origin}/held`);
  await until(() => plain.requests[before]);
  const first = await pid();
  appendFileSync(scene.file, 'egress.max_memory = "100MB"');
  ok((await scene.daemon.call("reload")).ok);
  equal(await scene.attempt(plain.origin), "hello");
  match(readFileSync(`/proc/${await pid()}/limits`, "utf8"), /Max data size +104857600/);
  held.resolve();
  equal(await outcome, "let go");
  await until(() => !existsSync(`/proc/${first}`));
});

test("a tenant that would fill the broker leaves room for others", async () => {
  const flood = "await Promise.all(Array.from({ length: 60 }, () => fetch(data)))";
  const outcome = execute(flood, `${plain.origin}/silent`, { tenant: "flood" });
  await until(async () => (await requests()).queued === 40);
  deepEqual(await requests(), { open: 20, queued: 40 });
  equal(await attempt(plain.origin, {}, { tenant: "modest" }), "hello");
  await end("flood", outcome);
  const queued =
    "(await Promise.all(Array.from({ length: 60 }, () => fetch(data, { method: 'PUT', body: new Uint8Array(3e5) })))).length";
  equal(await valueOf(queued, plain.origin), 60);
});

test("when the broker dies, its requests fail as the system's fault, and it is restarted", async () => {
  const [pid, before] = [await brokerPid(), plain.requests.length];
  const outcome = execute("await fetch(data).catch(() => 'caught')", `${plain.origin}/silent`);
  await until(() => plain.requests[before]);
  process.kill(pid, "SIGKILL");
  const { code, isSystemError, retryable } = (await outcome).error;
  deepEqual([code, isSystemError, retryable], ["UNAVAILABLE", true, false]);
  equal(await attempt(plain.origin), "hello");
  notEqual(await brokerPid(), pid);
});

test("the metrics count requests", async () => {
  await attempt(`${plain.origin.replace("http", "https")}/`);
  const { http } = await daemon.call("status");
  const metrics = await (
    await fetch(`http://${http}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })
  ).text();
  match(metrics, /^sandboxd_requests_total\{network="web",result="denied"\} 1$/m);
  match(metrics, /^sandboxd_requests_total\{network="web",result="answered"\} [1-9]/m);
  match(metrics, /^sandboxd_broker_deaths_total 1$/m);
});

test("there is a broker only while a network is configured", async () => {
  await reload({});
  equal((await daemon.call("status")).broker, undefined);
  await reload(networks);
  equal(await attempt(plain.origin), "hello");
});
