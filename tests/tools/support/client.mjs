import { connect } from "node:net";
import { createInterface } from "node:readline";
import { PATIENT } from "../../support/daemon.mjs";

/**
 * Runs one job on a connection of its own. `handlers` answer the daemon's requests by method, and what they throw is
 * the error object. The outcome gains `heard`: each message of the daemon's before it.
 */
export async function execute(daemon, params, handlers = {}) {
  const socket = connect(daemon.socket);
  const send = (message) => socket.writable && socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  send({ id: 1, method: "execute", params: { ...params, limits: { ...PATIENT, ...params.limits } } });
  const heard = [];
  try {
    for await (const line of createInterface({ input: socket })) {
      const message = JSON.parse(line);
      if (message.error) throw new Error(message.error.message);
      if (!message.method) return { ...message.result, heard };
      heard.push(message);
      if (!message.id) continue;
      const handler = handlers[message.method] ?? (() => Promise.reject({ code: -32601, message: "no handler" }));
      Promise.try(handler, message.params).then(
        (result) => send({ id: message.id, result }),
        (error) => send({ id: message.id, error }),
      );
    }
  } finally {
    socket.destroy();
  }
}
