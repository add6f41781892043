// Servers that do on cue what a real daemon does rarely, or will do only in a later release.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { Sandbox } from "sandboxd";
import { newSocketPath } from "./daemon.mjs";

export async function listen(t, onConnection, options) {
  const socket = newSocketPath();
  const server = createServer((peer) => {
    t.after(() => peer.destroy());
    onConnection(peer.on("error", () => {}));
  });
  await once(server.listen(socket), "listening");
  t.after(() => server.close());
  return { socket, sandbox: new Sandbox({ socket, retryDelayMs: 1, ...options }) };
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
  const peers = [];
  const relay = (peer) => {
    const upstream = connect(daemon.socket).on("error", () => {});
    peer.on("close", () => upstream.destroy());
    peer.pipe(upstream).pipe(peer);
    peers.push(peer);
  };
  return { ...(await listen(t, relay, options)), peers, cut: () => peers.forEach((peer) => peer.destroy()) };
}
