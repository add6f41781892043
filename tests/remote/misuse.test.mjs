// Input that is handled below the protocol, where the limits on requests do not see it.

import assert from "node:assert/strict";
import { createCipheriv, createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { Duplex } from "node:stream";
import { test } from "node:test";
import tls from "node:tls";
import { start, until } from "../support/processes.mjs";
import { startRemoteDaemon } from "./support/scene.mjs";

const daemon = await startRemoteDaemon({ tls: true, settings: ["http.header_timeout=10m"] });

const hmac = (key, ...parts) => createHmac("sha256", key).update(Buffer.concat(parts)).digest();
const header = (type, length) => Buffer.of(type, 3, 3, length >> 8, length & 255);

function encrypt(key, nonce, associated, text) {
  const cipher = createCipheriv("aes-128-gcm", key, nonce).setAAD(associated);
  return Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]);
}

/** Shakes hands, and gives the bare socket with what it takes to write its records. */
async function takeOverTls(t, options, label) {
  const socket = net.connect(new URL(daemon.url).port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  const wire = new Duplex({ read() {}, write: (bytes, _, done) => socket.write(bytes, done) });
  socket.on("data", (bytes) => wire.push(bytes));
  const client = tls.connect({ socket: wire, host: "127.0.0.1", ca: readFileSync(daemon.authority.file), ...options });
  const lines = [];
  client.on("keylog", (line) => lines.push(`${line}`.trim().split(" ")));
  const [[serverHello]] = await Promise.all([once(socket, "data"), once(client, "session")]);
  socket.removeAllListeners("data").pause();
  const [, clientRandom, secret] = lines.find(([name]) => name === label).map((digits) => Buffer.from(digits, "hex"));
  return { socket, secret, randoms: Buffer.concat([serverHello.subarray(11, 43), clientRandom]) };
}

test("a peer that asks to renegotiate is closed, since each refusal holds up the loop", async (t) => {
  const options = { maxVersion: "TLSv1.2", ciphers: "ECDHE+AES128+AESGCM" };
  const { socket, secret, randoms } = await takeOverTls(t, options, "CLIENT_RANDOM");
  // RFC 5246, sections 5 and 6.3, and RFC 5288, section 3.
  const seed = Buffer.concat([Buffer.from("key expansion"), randoms]);
  const key = hmac(secret, hmac(secret, seed), seed).subarray(0, 16);
  const salt = hmac(secret, hmac(secret, hmac(secret, seed)), seed).subarray(0, 4);
  const sequence = Buffer.of(0, 0, 0, 0, 0, 0, 0, 1);
  const hellos = Buffer.alloc(16384, Buffer.of(1, 0, 0, 0));
  const associated = Buffer.concat([sequence, header(22, hellos.length)]);
  const sealed = encrypt(key, Buffer.concat([salt, sequence]), associated, hellos);
  socket.write(Buffer.concat([header(22, sequence.length + sealed.length), sequence, sealed]));

  const alertBytes = 31;
  let received = 0;
  for await (const bytes of socket) assert.ok((received += bytes.length) <= 2 * alertBytes, `${received} bytes came`);
});

test("a peer may update its keys, and one that does nothing else is closed", async (t) => {
  const taken = await takeOverTls(t, { ciphers: "TLS_AES_128_GCM_SHA256" }, "CLIENT_TRAFFIC_SECRET_0");
  const { socket } = taken;
  let { secret } = taken;
  // RFC 8446, sections 5.2 and 7.
  const expand = (label, length) =>
    hmac(secret, Buffer.of(0, length, 6 + label.length), Buffer.from(`tls13 ${label}\0\x01`)).subarray(0, length);
  const recordThenUpdate = (text) =>
    [...(text ? [Buffer.from(`${text}\x17`)] : []), Buffer.of(24, 0, 0, 1, 0, 22)].map((content, sequence, all) => {
      const [key, nonce, head] = [expand("key", 16), expand("iv", 12), header(23, content.length + 16)];
      nonce[11] ^= sequence;
      if (sequence === all.length - 1) secret = expand("traffic upd", 32);
      return Buffer.concat([head, encrypt(key, nonce, head, content)]);
    });
  socket.write(Buffer.concat([...recordThenUpdate(), ...recordThenUpdate("GET /livez HTTP/1.1\r\nHost: a\r\n\r\n")]));
  let received = 0;
  socket.on("data", (bytes) => (received += bytes.length)).resume();
  await until(() => received > 0);
  assert.equal(socket.destroyed, false);

  socket.write(Buffer.concat(Array.from({ length: 200 }, () => recordThenUpdate()).flat()));
  await until(() => socket.destroyed);
});

// Node cannot send such data.
const SEND_OUT_OF_BAND = `
import json, select, socket, sys
peer = socket.socket(socket.AF_UNIX)
peer.connect(sys.argv[1])
# While this answer lies unread, the daemon reads nothing, and so the byte stays pending.
job = {"code": "'x'.repeat(3e6)", "limits": {"maxResultBytes": 4000000}}
peer.sendall(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "execute", "params": job}).encode() + b"\\n")
start = peer.recv(200)
assert b"xxx" in start, start
try:
    peer.send(b"!", socket.MSG_OOB)
except OSError:
    sys.exit(77)
watch = select.poll()
watch.register(peer, select.POLLHUP)
assert watch.poll(30_000), "the connection stayed open"`;

test("out-of-band data closes a connection to the socket, where it would make the loop spin", async (t) => {
  const { status, stderr } = await start("python3", ["-c", SEND_OUT_OF_BAND, daemon.socket]).ended;
  if (status === 77) return t.skip("this kernel has no out-of-band data on Unix sockets");
  assert.equal(status, 0, stderr);
});
