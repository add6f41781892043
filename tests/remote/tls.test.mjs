import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { test } from "node:test";
import { program, start, until } from "../support/processes.mjs";
import { bearer, RemoteDaemon, startRemoteDaemon } from "./support/scene.mjs";

const daemon = await startRemoteDaemon({ tls: true });
const { port } = new URL(daemon.url);
const read = (name) => readFileSync(join(daemon.folder, name), "utf8");
const serialOf = (peer) => peer.socket.getPeerX509Certificate().serialNumber;

async function ask(path, options, body) {
  const request = https.request(daemon.url + path, {
    ca: readFileSync(daemon.authority.file),
    agent: false,
    ...options,
  });
  return (await once(request.end(body), "response"))[0];
}

test("large messages pass both ways, over the WebSocket and over HTTP", async () => {
  assert.match(daemon.url, /^https:/);
  const data = Array.from({ length: 700_000 }, (_, index) => index).join();
  const params = { code: "data", data, limits: { maxResultBytes: 8e6 } };
  const peer = await daemon.connect();
  for (const { value } of await Promise.all([peer.call("execute", params), peer.call("execute", params)]))
    assert.ok(value === data);
  const answer = await ask("/v1/execute", { method: "POST", headers: bearer("http") }, JSON.stringify(params));
  assert.ok((await json(answer)).value === data);
});

test("it speaks TLS 1.2 and 1.3, and no cipher without forward secrecy and authentication", async () => {
  for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) assert.equal((await ask("/livez", { maxVersion })).statusCode, 200);
  await assert.rejects(ask("/livez", { maxVersion: "TLSv1.2", ciphers: "ECDHE-ECDSA-AES128-SHA" }), /alert/);
});

test("a request in the clear is told to use TLS, and is not served", async () => {
  const answer = await fetch(`http://127.0.0.1:${port}/livez`);
  assert.equal(answer.status, 400);
  assert.match((await answer.json()).error.message, /only TLS/);
});

test("a handshake that stalls is cut off at http.header_timeout, and one that is garbage at once", async () => {
  await once(
    connect(port, "127.0.0.1")
      .on("error", () => {})
      .end("\x16\x03\x01\x00\x05junk!")
      .resume(),
    "close",
  );
  await daemon.reload(`http.header_timeout = "100ms"`);
  const stalled = connect(port, "127.0.0.1");
  stalled.write("\x16\x03\x01");
  assert.equal(await text(stalled), "");
  await daemon.reload();
});

test("a reload renews the certificate for new connections, and old ones go on", async () => {
  const before = await daemon.connect();
  const renewed = new X509Certificate(daemon.issueCertificate());
  await daemon.reload();
  assert.equal(serialOf(await daemon.connect()), renewed.serialNumber);
  assert.notEqual(serialOf(before), renewed.serialNumber);
  assert.equal((await before.call("execute", { code: "1" })).value, 1);
  const metrics = await text(await ask("/metrics", { headers: bearer("http") }));
  assert.match(metrics, new RegExp(`^sandboxd_tls_expiry_timestamp_seconds ${renewed.validToDate / 1000}$`, "m"));
});

test("a certificate or key that cannot be used is refused by name, and the old one stays", async () => {
  const [cert, key] = [read("cert.pem"), read("key.pem")];
  const locked = createPrivateKey(key).export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "p" });
  for (const [newCert, newKey, expected] of [
    [cert, daemon.authority.issue("DNS:other.test").key, /does not belong to the first certificate/],
    [cert, locked, /has a passphrase/],
    [cert, cert, /no PEM private key/],
    [new X509Certificate(cert).raw, key, /no PEM certificate/],
    ["", key, /no PEM certificate/],
    [cert + cert.slice(0, 200), key, /damaged/],
  ]) {
    daemon.write("cert.pem", newCert);
    daemon.write("key.pem", newKey);
    assert.match((await daemon.reload()).error.message, expected);
  }
  assert.equal(serialOf(await daemon.connect()), new X509Certificate(cert).serialNumber);

  // One file may hold both and the chain, however it was saved.
  const both = `\uFEFF${key}${cert}${readFileSync(daemon.authority.file)}`.replaceAll("\n", "\r\n");
  daemon.write("cert.pem", both);
  daemon.write("key.pem", Buffer.from(both, "utf16le"));
  assert.equal((await daemon.reload()).ok, true);
  assert.equal(serialOf(await daemon.connect()), new X509Certificate(cert).serialNumber);
});

test("a certificate that has expired is a warning", async () => {
  const warned = async () => (await daemon.call("status")).warnings.some((warning) => warning.includes("has expired"));
  daemon.issueCertificate();
  await daemon.reload();
  assert.equal(await warned(), false);
  const resign = "x509 -in cert.pem -signkey key.pem -days 0".split(" ");
  daemon.write("cert.pem", execFileSync("openssl", resign, { cwd: daemon.folder, stdio: "pipe" }));
  await daemon.reload();
  await until(warned);
});

// In a network namespace of its own, where nothing can reach the port.
const ISOLATED = ["--net", ...(process.getuid() === 0 ? [] : ["--map-current-user"])];
const skip = spawnSync("unshare", [...ISOLATED, "true"]).status !== 0 && "this host allows no network namespace";

test("listening beyond loopback without TLS is a warning, until a reload brings a certificate", { skip }, async () => {
  const open = new RemoteDaemon();
  const flags = ["--private", "--socket", open.socket, "--config", open.prepare({})];
  const settings = ["http.listen=0.0.0.0:0", "pool.warm=1", "pool.start_timeout=2m"].flatMap((it) => ["--set", it]);
  const child = start("unshare", [...ISOLATED, program, ...flags, ...settings]);
  const isWarned = async (it) => (await it.call("status")).warnings.some((warning) => warning.includes("without TLS"));
  await once(child.stdout, "data");
  await until(() => /warning: HTTP is served beyond loopback, on 0.0.0.0:\d+, without TLS/.test(child.output.stderr));
  assert.equal(await isWarned(open), true);
  open.prepare({ tls: true });
  await open.call("reload");
  assert.equal(await isWarned(open), false);
});
