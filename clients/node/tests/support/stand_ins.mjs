// Servers that do on cue what a real daemon does rarely, or will do only in a later release.

import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createRequire } from "node:module";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Duplex } from "node:stream";
import { Sandbox } from "sandboxd";
import { newSocketPath, overWebSocket, root, TOKEN } from "./daemon.mjs";

// An independent implementation, which checks the client's frames.
const webSockets = () => createRequire(join(root, "tests/adapters/"))("ws");

/** A server of plain bytes. `address` is the options that reach it. */
export async function listenRaw(t, onConnection, options, remote = overWebSocket) {
  const server = createServer((peer) => {
    t.after(() => peer.destroy());
    onConnection(peer.on("error", () => {}));
  });
  await once(server.listen(remote ? { host: "127.0.0.1", port: 0 } : newSocketPath()), "listening");
  t.after(() => server.close());
  const address = remote
    ? { url: `http://127.0.0.1:${server.address().port}`, token: TOKEN }
    : { socket: server.address() };
  return { address, server, sandbox: new Sandbox({ ...address, retryDelayMs: 1, ...options }) };
}

/** Calls `onConnection(webSocket, request)`. */
export function listenForWebSockets(t, onConnection, options, serverOptions) {
  const server = createHttpServer();
  new (webSockets().WebSocketServer)({ server, ...serverOptions }).on("connection", onConnection);
  return listenRaw(t, (peer) => server.emit("connection", peer), options, true);
}

/** A WebSocket as a stream with a message on each line. */
function asLines(webSocket) {
  const peer = new Duplex({
    read() {},
    write(lines, _, done) {
      for (const line of String(lines).trim().split("\n")) webSocket.send(line);
      done();
    },
    destroy: (_, done) => (webSocket.terminate(), done()),
  });
  webSocket.on("message", (message) => peer.push(`${message}\n`)).on("close", () => peer.destroy());
  return peer;
}

/** A server of lines, on either transport. */
export const listen = (t, onConnection, options) =>
  overWebSocket
    ? listenForWebSockets(t, (webSocket) => onConnection(asLines(webSocket)), options)
    : listenRaw(t, onConnection, options);

/** An address where nothing listens, and the options of `startDaemon` that put a daemon there. */
export async function vacancy(t, remote = overWebSocket) {
  const { address, server } = await listenRaw(t, () => {}, {}, remote);
  const place = { socket: address.socket, port: server.address().port };
  await once(server.close(), "close");
  return { address, place };
}

export const lineOf = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
export const success = (value) => ({ ok: true, jobId: "1", value, logs: [], stats: { wallMs: 1 } });
export const failure = (code, isSystemError, retryable) => ({
  ok: false,
  error: { code, message: "As arranged.", isSystemError, retryable },
});

/** `respond(message, peer, number)` gives a result, or nothing to leave the message unanswered. */
export async function fakeDaemon(t, respond, options) {
  const received = [];
  const serve = (peer) =>
    createInterface({ input: peer })
      .on("error", () => {})
      .on("line", async (line) => {
        const message = JSON.parse(line);
        const result = await respond(message, peer, received.push(message));
        if (result) peer.write(lineOf({ id: message.id, result }));
      });
  return { ...(await listen(t, serve, options)), received };
}

/** A client of a real daemon, whose connections `cut` breaks. */
export async function throughRelay(t, daemon, options) {
  const { socket, url } = daemon.address;
  const peers = [];
  const relay = (peer) => {
    const upstream = connect(url ? { host: "127.0.0.1", port: new URL(url).port } : socket).on("error", () => {});
    peer.on("close", () => upstream.destroy());
    peer.pipe(upstream).pipe(peer);
    peers.push(peer);
  };
  return {
    ...(await listenRaw(t, relay, options, Boolean(url))),
    peers,
    cut: () => peers.forEach((peer) => peer.destroy()),
  };
}
