// What is particular to a daemon at a URL. The other suites run over a WebSocket too.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { inspect } from "node:util";
import { Sandbox } from "sandboxd";
import { daemonFor, latch, newFolder, runModule, startDaemon, TOKEN } from "./support/daemon.mjs";
import { lineOf, listenForWebSockets, listenRaw, success, vacancy } from "./support/stand_ins.mjs";
import { newCertificate, startSecureDaemon } from "./support/tls.mjs";

const daemon = await startDaemon({ remote: true });
const tools = { pay() {} };
const errorOf = async (options) => (await new Sandbox({ retries: 0, ...options }).execute("1", null, { tools })).error;

/** Answers each job with its data. */
const echo = (webSocket) =>
  webSocket.on("message", (message) => {
    const { id, params } = JSON.parse(message);
    webSocket.send(lineOf({ id, result: success(params.data) }));
  });

/** A server that agrees to the upgrade, and writes raw bytes once it has a request. */
const afterHandshake = (t, respond, options) =>
  listenRaw(
    t,
    async (peer) => {
      const [, key] = String(await once(peer, "data")).match(/Sec-WebSocket-Key: (\S+)/);
      const accept = createHash("sha1").update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");
      peer.write(`HTTP/1.1 101 Switching Protocols\r\nsec-websocket-accept: ${accept}\r\n\r\n`);
      await once(peer, "data");
      respond(peer.setNoDelay());
    },
    { retries: 0, ...options },
    true,
  );

test("a program finds its daemon by the environment, and exits without closing the client", async () => {
  const source = `import { Sandbox } from "sandboxd";
    console.log(await new Sandbox().run("tools.twice(21)", null, { tools: { twice: (n) => 2 * n } }));`;
  const { stdout } = await runModule(source, {
    SANDBOXD_URL: daemon.address.url,
    SANDBOXD_TOKEN: `\ufeff${TOKEN}\r\n`,
  });
  assert.equal(stdout, "42\n");
});

test("the option socket goes before SANDBOXD_URL", async (t) => {
  process.env.SANDBOXD_URL = (await vacancy(t, true)).address.url;
  t.after(() => delete process.env.SANDBOXD_URL);
  assert.equal(await new Sandbox({ socket: daemon.socket }).run("1"), 1);
});

test("every form of URL leads to /v1/rpc, and each client keeps its own affinity key", async (t) => {
  const seen = [];
  const { address } = await listenForWebSockets(t, (webSocket, { url, headers }) => {
    seen.push(`${url} ${headers.authorization}`);
    echo(webSocket).on("message", () => webSocket.close());
  });
  const { url } = address;
  for (const [given, path] of [
    [url, "/v1/rpc?"],
    [new URL(url), "/v1/rpc?"],
    [`${url.replace("http", "WS")}/v1/rpc/`, "/v1/rpc?"],
    [`${url}/behind/?zone=b`, "/behind/v1/rpc?zone=b&"],
  ]) {
    await new Sandbox({ url: given, token: "t", affinity: "a&b\r\n" }).run("1");
    assert.equal(seen.pop(), `${path}affinity=a%26b%0D%0A Bearer t`);
  }
  await new Sandbox({ url: `${url}?affinity=own` }).run("1");
  assert.equal(seen.pop(), "/v1/rpc?affinity=own undefined");
  let issued = 0;
  const [one, other] = [1, 2].map(() => new Sandbox({ url, token: async () => `t${++issued}`, retryDelayMs: 1 }));
  for (const client of [one, one, other]) await client.run("1");
  assert.notEqual(one.affinity, other.affinity);
  assert.deepEqual(
    seen,
    [one, one, other].map(({ affinity }, n) => `/v1/rpc?affinity=${affinity} Bearer t${n + 1}`),
  );
});

test("wrong options are named, and no secret is shown", async () => {
  const { url } = daemon.address;
  for (const [options, words] of [
    [{ url: "localhost:8080" }, /"url" must be a URL that starts with/],
    [{ url: url.replace("//", "//app:secret@") }, /must not hold a password/],
    [{ url, token: "secret\r\nX-Admin: 1" }, /one line/],
    [{ url, socket: daemon.socket }, /"socket" and "url" exclude/],
    [{ token: "secret", private: true }, /"private" and "token" exclude/],
    [{ url, pingIntervalMs: 0 }, /pingIntervalMs/],
  ]) {
    assert.throws(
      () => new Sandbox(options),
      ({ message }) => words.test(message) && !message.includes("secret"),
    );
  }
  assert.match((await errorOf({ token: "secret" })).message, /a token, but no URL/);
  assert.match((await errorOf({ url, token: () => "secret\nmore" })).message, /one line/);
  assert.doesNotMatch(inspect(daemon.client(), { depth: 9, showHidden: true }), new RegExp(TOKEN));
});

test("a refusal says why, and whether to try again", async (t) => {
  const { url } = daemon.address;
  const answering = async (text) =>
    (await listenRaw(t, (peer) => peer.once("data", () => peer.write(text)), {}, true)).address;
  for (const [options, retryable, words] of [
    [{ url, token: "secret" }, false, /HTTP status 401: .*SANDBOXD_TOKEN/],
    [{ url }, false, /HTTP status 401/],
    [{ url: `${url}/wrong`, token: TOKEN }, false, /HTTP status 404.*path/],
    [(await vacancy(t, true)).address, true, /nothing listens there/],
    [await answering("HTTP/1.1 503 Service Unavailable\r\nContent-Length: 6\r\n\r\n<html>"), true, /status 503\./],
    [await answering("HTTP/1.1 101 Switching Protocols\r\n\r\n"), false, /does not open a WebSocket/],
    [await answering("SSH-2.0-OpenSSH\r\n"), false, /not HTTP/],
    [await answering(`HTTP/1.1 200 OK\r\n${"x".repeat(70_000)}`), false, /too long/],
    [{ ...(await answering("")), connectTimeoutMs: 20 }, true, /no answer within 20 ms/],
  ]) {
    const error = await errorOf(options);
    assert.match(`${error.message} ${error.hint}`, words);
    assert.deepEqual(
      [error.code, error.retryable, error.message.includes("secret")],
      ["UNAVAILABLE", retryable, false],
    );
  }
});

test("TLS trusts the named CA alone, and checks the host's name", async (t) => {
  const [secure, other] = await Promise.all([startSecureDaemon(), newCertificate()]);
  t.after(() => secure.stop());
  const { url, cert, key } = secure;
  const text = "é".repeat(1 << 19);
  assert.equal(
    await secure.client({ url, caFile: cert }).run("tools.echo(data)", text, { tools: { echo: String } }),
    text,
  );

  const fromWindows = join(newFolder(), "windows.pem");
  writeFileSync(fromWindows, `\ufeff${readFileSync(cert, "utf8").replaceAll("\n", "\r\n")}`);
  process.env.SANDBOXD_CA_FILE = fromWindows;
  assert.equal(
    await secure
      .client({ url })
      .run("1")
      .finally(() => delete process.env.SANDBOXD_CA_FILE),
    1,
  );

  const damaged = join(newFolder(), "damaged.pem");
  writeFileSync(damaged, readFileSync(cert).subarray(0, 200));
  for (const [options, words] of [
    [{ url, caFile: damaged }, /damaged\.pem holds no certificate/],
    [{ url }, /self.signed.*caFile/],
    [{ url, caFile: other.cert }, /self.signed/],
    [{ url: url.replace("127.0.0.1", "localhost"), caFile: cert }, /host name that the certificate lists/],
    [{ url, caFile: key }, /key\.pem holds no certificate/],
    [{ url, caFile: `${cert}x` }, /ENOENT/],
  ]) {
    const { message, hint, retryable } = await errorOf({ token: TOKEN, ...options });
    assert.match(`${message} ${hint}`, words);
    assert.equal(retryable, false);
  }
});

test("messages of every length pass both ways", async (t) => {
  const { sandbox } = await listenForWebSockets(t, echo);
  // Around the lengths at which a frame's header grows, whatever the envelope adds.
  const lengths = [0, 65_400].flatMap((start) => Array.from({ length: 140 }, (_, more) => start + more));
  const texts = [...lengths, 3 << 20].map((length) => "€".padEnd(length, "abcde"));
  assert.deepEqual(await Promise.all(texts.map((text) => sandbox.run("1", text))), texts);
});

test("a message is read however it is cut or fragmented, and a ping inside it is answered", async (t) => {
  const answer = Buffer.from(lineOf({ id: 1, result: success("é€😀".repeat(20)) }));
  const [start, end] = [answer.subarray(0, 70), answer.subarray(70)];
  const bytes = [0x01, 70, ...start, 0x89, 1, 42, 0x00, 0, 0x80, 126, 0, end.length, ...end];
  const pong = latch();
  const { sandbox } = await afterHandshake(t, async (peer) => {
    peer.once("data", pong.resolve);
    for (const byte of bytes) await nextTurn(peer.write(Buffer.of(byte)));
  });
  assert.equal(await sandbox.run("1"), "é€😀".repeat(20));
  const frame = await pong;
  assert.deepEqual([frame[0], frame[2] ^ frame[6]], [0x8a, 42]);
});

test("a frame that breaks the protocol, or closes, fails the call and says so", async (t) => {
  for (const [bytes, message] of [
    [[0x80, 0], /malformed/],
    [[0x01, 0, 0x81, 0], /malformed/],
    [[0xc1, 0], /malformed/],
    [[0x81, 0x80], /malformed/],
    [[0x09, 0], /malformed/],
    [[0x83, 0], /malformed/],
    [[0x81, 127, 0, 0, 1, 0, 0, 0, 0, 0], /too long/],
    [[0x88, 5, 3, 240, ...Buffer.from("bye")], /closed it \(bye\)/],
  ]) {
    const { sandbox } = await afterHandshake(t, (peer) => peer.write(Buffer.from(bytes)));
    await assert.rejects(sandbox.run("1"), { code: "UNAVAILABLE", message });
  }
});

test("a daemon that falls silent is lost, and one that answers pings is waited for", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  for (const autoPong of [false, true]) {
    const connected = latch();
    const { sandbox } = await listenForWebSockets(t, connected.resolve, {}, { autoPong });
    const outcome = sandbox.execute("1", null, { tools });
    const webSocket = await connected;
    await once(webSocket, "message");
    for (let round = 0; round < 3; round++) {
      t.mock.timers.tick(10_000);
      if (!autoPong) continue;
      // The client's answer to a later ping shows that it has read the pong.
      await once(webSocket, "ping");
      webSocket.ping();
      await once(webSocket, "pong");
    }
    if (autoPong) webSocket.send(lineOf({ id: 1, result: success("late") }));
    const { value, error } = await outcome;
    if (autoPong) assert.equal(value, "late");
    else assert.deepEqual([error.retryable, /answers no pings/.test(error.message)], [false, true]);
    await sandbox.close();
  }
});

test("a process that was frozen sends its next job on a new connection, and closes the old one", async (t) => {
  const connections = [];
  const { sandbox } = await listenForWebSockets(t, (webSocket) => connections.push(echo(webSocket)));
  await sandbox.run("1");
  const closed = once(connections[0], "close");
  const now = Date.now();
  t.mock.method(Date, "now", () => now + 60_000);
  assert.deepEqual([await sandbox.run("1", 7, { tools }), connections.length], [7, 2]);
  assert.equal((await closed)[0], 1000);
});

test("a client whose token is replaced reconnects with the new one", async (t) => {
  const rotating = await daemonFor(t, { remote: true });
  const sandbox = rotating.client({ token: () => readFileSync(rotating.tokenFile, "utf8"), retryDelayMs: 1 });
  const withOldToken = rotating.client({ retryDelayMs: 1 });
  const session = await sandbox.session();
  await Promise.all([session.run("const kept = 7"), withOldToken.status()]);
  writeFileSync(rotating.tokenFile, `new-${TOKEN}\n`);
  await rotating.call("reload");
  await assert.rejects(withOldToken.status(), { code: "UNAVAILABLE", retryable: false, message: /401/ });
  await sandbox.status();
  assert.equal(await session.run("kept"), 7);
});
