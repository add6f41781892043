// A script's `fetch` against Node's own, to one server in a process of its own. Each times its own requests.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { interleaved, median, summarize } from "../lib/measure.mjs";
import { startDaemon } from "../lib/sandboxd.mjs";

const SERVER = `const bodies = { "/small": JSON.stringify({ id: 1, name: "x".repeat(200) }), "/large": Buffer.alloc(1e7, 1) };
  const server = require("http").createServer((request, response) => response.end(bodies[request.url]));
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

async function timeRequests({ url, count }) {
  const times = [];
  while (times.length < count) {
    const start = performance.now();
    const response = await fetch(url);
    await (url.endsWith("small") ? response.json() : response.arrayBuffer());
    times.push(performance.now() - start);
  }
  return times;
}

export default async function network(_, report) {
  const server = spawn(process.execPath, ["-e", SERVER], { stdio: ["ignore", "pipe", "inherit"] });
  const origin = `http://127.0.0.1:${Number(await once(server.stdout, "data"))}`;
  const rules = { users: process.getuid(), allow: origin, allow_private: "127.0.0.1" };
  const { client, stop } = await startDaemon(Object.entries(rules).map(([key, value]) => `networks.b.${key}=${value}`));
  const options = { network: "b", limits: { timeoutMs: 60_000 } };
  const contenders = { sandboxd: (data) => client.run(`${timeRequests}`, data, options), Node: timeRequests };
  const rows = [
    ["a small request", "small", 100, { atMost: 1.5 }],
    ["a 10 MB download", "large", 5, { atMost: 1.5 }],
    ["a job's first request", "small", 1, {}],
  ];
  try {
    for (const [title, path, count, bound] of rows) {
      const times = summarize(
        await interleaved(contenders, 8, (run) => run({ url: `${origin}/${path}`, count })),
        median,
      );
      report.figures(`fetch: ${title}`, "ms", times);
      report.target(`fetch: ${title}, against Node`, times.sandboxd / times.Node, bound);
    }
  } finally {
    server.kill();
    await stop();
  }
}
