// How long the supervisor's loop is held up by the worst that a script or its request can send it, at the default ceilings.

import { once } from "node:events";
import { connect } from "node:net";
import { interleaved, latencies, median, summarize } from "../lib/measure.mjs";

const MB = 1 << 20;
const LIMITS = { timeoutMs: 60_000, memoryMb: 1024, maxLogBytes: 16 * MB, maxResultBytes: 64 * MB, maxToolCalls: 1e5 };
const LOADS = {
  "15 million control characters logged": "console.log('\\x01'.repeat(15e6))",
  "15 million quotes and newlines logged": `console.log('"\\n'.repeat(7.5e6))`,
  "a status whose kind has 15 million characters": "reportStatus('\\x01'.repeat(15e6))",
  "200,000 log entries": "for (let n = 0; n < 2e5; n++) console.log('')",
  "a value of 60 MB": "'\\x01'.repeat(1e7)",
  "a value with a million keys": "Object.fromEntries(Array.from({ length: 1e6 }, (_, n) => [`k${n}`, n]))",
  "a tool's arguments of 4 MB, ten times": "for (let n = 0; n < 10; n++) tools.slow('€'.repeat(1.3e6)); 1",
  "a file of 45 MB, written and collected": "require('fs').writeFileSync('out', new Uint8Array(45e6))",
  "100,000 tool calls left open": "for (let n = 0; n < 1e5; n++) tools.slow(); 1",
};

const named = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, value]));
const REQUESTS = {
  "files: one of 60 MB, all escapes": { files: { in: "\x01".repeat(1e7) } },
  "files: 10,000, all collected": { files: named(1e4, "x".repeat(3000)), collect: ["."] },
  "the largest env and collect": { env: named(1024, "\n".repeat(120)), collect: Array(1024).fill("a/".repeat(120)) },
};

/** Encoded ahead, for the same reason as the answer is not parsed. */
function requestLine(load) {
  const params = { code: "1", limits: LIMITS, stream: true, tools: ["slow"], collect: ["out"], ...load };
  return Buffer.from(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "execute", params })}\n`);
}

/** Reads without parsing, so that the client's own work does not pass for a stall. */
async function runUnread(path, line) {
  const socket = connect(path);
  socket.write(line);
  const marker = '"id":1,"result":{"ok":';
  let recent = "";
  let isOk;
  socket.on("data", (bytes) => {
    if (isOk === undefined) {
      recent = recent.slice(-marker.length) + bytes.toString("latin1");
      const at = recent.indexOf(marker);
      if (at >= 0 && at + marker.length < recent.length) isOk = recent[at + marker.length] === "t";
    }
    if (isOk !== undefined && bytes.at(-1) === 10) socket.destroy();
  });
  await once(socket, "close");
  if (!isOk) throw new Error(`The job failed: ${line.subarray(0, 200)}`);
}

/** The slowest of the requests that another client makes, one a millisecond, while the job runs. */
async function longestStall({ client, socket }, line) {
  let isOver = false;
  const job = runUnread(socket, line).finally(() => (isOver = true));
  const watch = async () => {
    const times = [];
    while (!isOver) times.push(...(await latencies(() => client.call("sessions"), 1, 1)));
    return Math.max(...times);
  };
  return (await Promise.all([watch(), job]))[0];
}

export default async function stalls(daemon, report) {
  const lines = { ...summarize(LOADS, (code) => requestLine({ code })), ...summarize(REQUESTS, requestLine) };
  const longest = summarize(await interleaved(lines, 3, (line) => longestStall(daemon, line)), median);
  report.figures("the longest stall of the supervisor's loop", "ms", longest);
  report.target("the longest stall that a script can cause, in ms", Math.max(...Object.values(longest)), {
    atMost: 50,
  });
}
