import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { afterEach, test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { until } from "../support/processes.mjs";
import { frame, OPCODES, request } from "./support/peer.mjs";
import { bearer, FOREVER, startRemoteDaemon } from "./support/scene.mjs";

const daemon = await startRemoteDaemon();
const peers = [];
const connect = async (name) => peers[peers.push(await daemon.connect(name)) - 1];
const LARGE = { code: "'x'.repeat(4e6)", limits: { maxResultBytes: 5e6 } };

afterEach(async () => {
  for (const peer of peers.splice(0)) peer.socket.destroy();
  assert.equal((await daemon.reload()).ok, true);
  await until(async () => (await daemon.metric("sandboxd_websocket_connections")) === 0);
});

test("Node's own WebSocket runs a job with tools and events, its token in a subprotocol", async () => {
  const token = "a?b>c~~~/+";
  daemon.write("app.token", `app-token\n${token}`);
  await daemon.reload();
  const offered = [`bearer.${Buffer.from(token).toString("base64url")}`, "sandboxd"];
  const socket = new WebSocket(`${daemon.url}/v1/rpc?affinity=1`, offered);
  await once(socket, "open");
  assert.equal(socket.protocol, "sandboxd");
  const next = async () => JSON.parse((await once(socket, "message"))[0].data);

  const data = "é€😀".repeat(50_000);
  const code = "const doubled = await tools.double(21); console.log('done'); await tools.double(0); [doubled, data]";
  const seen = [];
  const outcome = new Promise((resolve) => {
    socket.onmessage = (event) => {
      const { id, method, params, result } = JSON.parse(event.data);
      if (!method) return resolve(result);
      seen.push(method);
      if (method === "tool") socket.send(JSON.stringify({ jsonrpc: "2.0", id, result: params.args[0] * 2 }));
    };
  });
  socket.send(request(1, "execute", { code, data, tools: ["double"], stream: true }));
  assert.deepEqual((await outcome).value, [42, data]);
  assert.deepEqual(seen, ["tool", "event", "tool"]);

  socket.send(request(2, "status"));
  const { caller, features, warnings } = (await next()).result;
  assert.equal(caller, "@app");
  assert.ok(features.includes("remote"));
  assert.doesNotMatch(`${warnings}`, /TLS/);
  socket.close(1000);
  const [{ code: status, wasClean }] = await once(socket, "close");
  assert.deepEqual([status, wasClean], [1000, true]);
});

test("a session and its files outlive the connection, and a job can be cancelled", async () => {
  const first = await connect();
  const { session } = await first.call("session.open");
  await first.call("file.write", { session, path: "a.txt", content: "hello" });
  await first.call("execute", { session, code: "var text = require('fs').readFileSync('a.txt', 'utf8')" });
  first.socket.destroy();
  const second = await connect();
  assert.equal((await second.call("execute", { session, code: "text" })).value, "hello");
  second.send(request(7, "execute", { code: FOREVER }));
  assert.equal((await second.call("cancel", { job: 7 })).cancelled, true);
  assert.equal((await second.next()).result.error.code, "ABORTED");
});

test("a message may be fragmented, binary, or on many lines, and a ping may come inside it", async () => {
  const peer = await connect();
  const bytes = Buffer.from(JSON.stringify(JSON.parse(request(1, "execute", { code: "data", data: ["€"] })), null, 2));
  const pong = once(peer, "pong");
  for (const [at, byte] of bytes.entries()) {
    peer.socket.write(frame(at === 0 ? OPCODES.text : OPCODES.continuation, [byte], { isFinal: false }));
    if (at === 9) peer.socket.write(frame(OPCODES.ping, "there?"));
  }
  peer.socket.write(frame(OPCODES.continuation));
  assert.deepEqual((await peer.next()).result.value, ["€"]);
  assert.deepEqual(await pong, ["there?"]);

  peer.socket.write(Buffer.concat(Array.from({ length: 500 }, (_, id) => frame(OPCODES.binary, request(id, "jobs")))));
  for (let id = 0; id < 500; id++) assert.equal((await peer.next()).id, id);
});

test("a message that is not JSON, or passes input.max_request, gets an error and the connection goes on", async () => {
  await daemon.reload(`input.max_request = "1KB"`);
  const peer = await connect();
  const ofSize = (size) => request(1, "jobs").padEnd(size);
  for (const [message, expected] of [
    ["", /the message is not JSON/],
    [`${request(1, "jobs")}\n${request(2, "jobs")}`, /the message is not JSON/],
    [ofSize(1025), /the message is longer than input.max_request, which is 1KB/],
    [ofSize(3e6), /input.max_request/],
  ]) {
    peer.send(message);
    assert.match((await peer.next()).error.message, expected);
  }
  peer.send(ofSize(1024));
  assert.equal((await peer.next()).result.ok, true);
});

for (const [name, end, code] of [
  ["a disconnect", (peer) => peer.socket.destroy()],
  ["a close frame", (peer) => peer.socket.write(frame(OPCODES.close, [3, 232])), 1000],
  ["a frame without a mask", (peer) => peer.socket.write(frame(OPCODES.text, "{}", { isMasked: false })), 1002],
  ["text that is not UTF-8", (peer) => peer.socket.write(frame(OPCODES.text, [34, 255, 34])), 1007],
]) {
  test(`${name} aborts the connection's jobs`, async () => {
    const peer = await connect();
    // So that it is not the end of the TCP stream that aborts them.
    peer.socket.removeAllListeners("end").allowHalfOpen = true;
    await daemon.reload(`http.header_timeout = "10m"`);
    peer.call("execute", { code: FOREVER });
    await daemon.waitingJob();
    end(peer);
    assert.equal((await peer.closed)?.code, code);
    await daemon.noJobs();
  });
}

test("a peer that stops answering pings is closed, and its job aborted", async () => {
  await daemon.reload(`http.ping_interval = "30ms"\nhttp.ping_timeout = "10m"`);
  const peer = await connect();
  peer.call("execute", { code: FOREVER });
  await daemon.waitingJob();
  await until(() => peer.pings >= 5);
  peer.answersPings = false;
  await daemon.reload(`http.ping_interval = "30ms"\nhttp.ping_timeout = "100ms"`);
  await daemon.noJobs();
  assert.equal(await peer.closed, undefined);
  await until(() => /answered no ping .*caller=@app/.test(daemon.log));
});

test("while a peer does not read, its requests are not read; it then gets every answer", async () => {
  const peer = await connect();
  peer.socket.pause();
  let sent = 0;
  while ((await daemon.metric("sandboxd_http_buffered_bytes")) < 2e6) {
    peer.send(request(sent++, "execute", LARGE));
    await until(
      async () => (await daemon.call("stats")) && (await daemon.jobs()).every(({ state }) => state === "queued"),
    );
  }
  const { sessionCount } = await daemon.call("status");
  const opened = peer.call("session.open");
  await (await connect()).call("execute", { code: "1" });
  assert.equal((await daemon.call("status")).sessionCount, sessionCount);
  peer.socket.resume();
  while (sent-- > 0) assert.equal((await peer.next()).result.value.length, 4e6);
  assert.equal((await opened).ok, true);
});

test("past http.max_buffered, the WebSocket that holds the most is closed", async () => {
  await daemon.reload(`http.max_buffered = "1MB"`);
  const [small, large] = [await connect(), await connect()];
  small.socket.write(frame(OPCODES.text, '{"jsonrpc":"2.0",', { isFinal: false }));
  large.socket.write(frame(OPCODES.text, " ".repeat(2e6), { isFinal: false }));
  await until(() => large.socket.destroyed);
  await until(async () => (await daemon.metric("sandboxd_http_buffered_bytes")) === 17);
  small.socket.write(frame(OPCODES.continuation, '"id":1,"method":"jobs"}'));
  assert.equal((await small.next()).result.ok, true);
});

test("an upgrade that is refused says why", async () => {
  await daemon.reload(`http.allowed_origins = ["HTTPS://App.example:443/"]`);
  const app = bearer("app");
  for (const [headers, status, message] of [
    [{}, 401, /Authorization: Bearer/],
    [bearer("nobody"), 401, /no valid bearer token/],
    [{ "sec-websocket-protocol": "sandboxd, bearer.d3Jvbmc" }, 401, /subprotocol holds no valid/],
    [{ ...app, origin: "https://other.example" }, 403, /"https:\/\/other.example" is not in http.allowed_origins/],
    [{ ...app, origin: "https://app.example.other.example" }, 403, /allowed_origins/],
    [{ ...app, origin: "null" }, 403, /allowed_origins/],
    [{ origin: "http://app.example" }, 403, /allowed_origins/],
    [{ ...app, upgrade: "h2c" }, 426, /is a WebSocket/],
    [{ ...app, connection: "close" }, 426, /must pass Upgrade on/],
    [{ ...app, "sec-websocket-version": "8" }, 426, /version 13/],
    [{ ...app, "sec-websocket-key": "short" }, 400, /Sec-WebSocket-Key/],
    [{ ...app, "sec-websocket-protocol": "mqtt" }, 400, /must include "sandboxd"/],
    [{ ...app, "content-length": "5" }, 400, /no body/],
  ]) {
    const answer = await daemon.upgrade(headers);
    assert.equal(answer.status, status, JSON.stringify(headers));
    assert.match(answer.error.message, message);
  }
  peers.push((await daemon.upgrade({ ...app, origin: "https://app.example" })).peer);
  assert.equal((await peers[0].call("jobs")).ok, true);
});

test("one caller cannot take every connection, and /livez answers when all are taken", async () => {
  await daemon.reload("fairness.user_max_connections = 2\nhttp.max_connections = 3");
  await connect("app");
  await connect("app");
  const third = await daemon.upgrade(bearer("app"));
  assert.deepEqual([third.status, third.error.code], [429, "TENANT_LIMIT"]);
  await connect("other");

  assert.match((await daemon.upgrade(bearer("ops"))).error.message, /http.max_connections is 3/);
  assert.equal((await daemon.post("ops", { code: "1" })).status, 503);
  assert.equal((await fetch(`${daemon.url}/healthz`)).status, 503);
  assert.equal((await fetch(`${daemon.url}/livez`)).status, 200);
  assert.equal(await daemon.metric("sandboxd_websocket_connections"), 3);
  for (const peer of peers) assert.equal((await peer.call("jobs")).ok, true);
});

test("a daemon that stops answers the jobs that it took, and then closes with 1001", async () => {
  const own = await startRemoteDaemon();
  const [busy, idle] = [await own.connect(), await own.connect()];
  idle.socket.pause();
  const outcome = busy.call("execute", { code: "await tools.wait()", tools: ["wait"] });
  const { id } = await busy.next();
  const stopped = own.stop("SIGTERM");
  await until(async () => (await busy.call("status")).draining);
  assert.equal((await busy.call("execute", { code: "1" })).error.code, "UNAVAILABLE");
  busy.send(JSON.stringify({ jsonrpc: "2.0", id, result: "late" }));
  assert.equal((await outcome).value, "late");
  assert.deepEqual(await busy.closed, { code: 1001, reason: "The daemon is stopping." });
  await stopped;
});

test("a daemon exits cleanly when a WebSocket closes in its last turn", async () => {
  const own = await startRemoteDaemon();
  const peer = await own.connect();
  const { pid } = await peer.call("status");
  // So that it sees both ends at once.
  process.kill(pid, "SIGSTOP");
  await until(() => readFileSync(`/proc/${pid}/stat`, "utf8").includes(") T "));
  await once(peer.socket.ref().destroy(), "close");
  const stopped = own.stop();
  await nextTurn();
  process.kill(pid, "SIGCONT");
  await stopped;
  assert.match(own.log, /stopped\n$/);
});
