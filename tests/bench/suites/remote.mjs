// The Node client on a loopback WebSocket, against the same client on the socket of the same daemon.

import { Sandbox } from "../../../clients/node/src/index.js";
import { checkAnswers, interleaved, latencies, median, summarize } from "../lib/measure.mjs";
import { startDaemon } from "../lib/sandboxd.mjs";

const CALLS = 500;
const TOOL_LOOP = `for (let n = 0; n < ${CALLS}; n++) await tools.echo(n)`;
const toolOptions = { tools: { echo: (value) => value }, limits: { maxToolCalls: CALLS } };

const ROWS = [
  ["a trivial job", (sandbox) => latencies(() => sandbox.run("1 + 1"), 100, 5), 1.3],
  [
    "a tool's round trip",
    async (sandbox) => (await latencies(() => sandbox.run(TOOL_LOOP, null, toolOptions), 3, 0)).map((ms) => ms / CALLS),
    2,
  ],
];

export default async function remote(_, report) {
  const { socket, status, token, stop } = await startDaemon([], [], { isRemote: true });
  const contenders = { socket: new Sandbox({ socket }), WebSocket: new Sandbox({ url: status.url, token }) };
  try {
    await checkAnswers(
      summarize(contenders, (sandbox) => () => sandbox.run("1 + 1")),
      2,
    );
    for (const [title, measure, atMost] of ROWS) {
      const times = summarize(await interleaved(contenders, 8, measure), median);
      report.figures(`remote: ${title}`, "ms", times);
      report.target(`remote: ${title}, against the socket`, times.WebSocket / times.socket, { atMost });
    }
  } finally {
    for (const sandbox of Object.values(contenders)) await sandbox.close();
    await stop();
  }
}
