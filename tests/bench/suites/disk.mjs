// One tenant's tiny writes, while another's sessions keep the disk busy.

import { setTimeout as sleep } from "node:timers/promises";
import { interleaved, latencies, median, summarize } from "../lib/measure.mjs";

const TINY_WRITES = `for (let n = 0; n < 200; n++) require("fs").writeFileSync("f" + n, "x"); 1`;
const LOADS = {
  nothing: { sessions: 0 },
  "four copying 50 MB": {
    sessions: 4,
    prepare: `fs.writeFileSync("a", new Uint8Array(5e7))`,
    step: `fs.copyFileSync("a", "b")`,
  },
  "six listing 9,000 files": {
    sessions: 6,
    prepare: `for (let n = 0; n < 9000; n++) fs.writeFileSync("f" + n, "")`,
    step: `fs.readdirSync(".")`,
  },
};

export default async function disk({ client }, report) {
  const { ceilings } = await client.call("describe");
  const limits = { timeoutMs: 60_000, maxWriteBytes: ceilings.maxWriteBytes };

  async function startLoad({ prepare, step }) {
    const { session } = await client.call("session.open", { tenant: "hog", limits });
    await client.run(`var fs = require("fs"); ${prepare}; 1`, null, { session });
    return () => {
      client.call("execute", { code: `for (;;) ${step}`, session });
      return session;
    };
  }

  async function timesBeside(load) {
    const prepared = await Promise.all(Array.from({ length: load.sessions }, () => startLoad(load)));
    const hogs = prepared.map((start) => start());
    const { session } = await client.call("session.open", { tenant: "modest" });
    await sleep(300);
    const times = await latencies(() => client.run(TINY_WRITES, null, { session }), 20, 0, 1500);
    await Promise.all([session, ...hogs].map((each) => client.call("session.close", { session: each })));
    return times;
  }

  const times = summarize(await interleaved(LOADS, 2, timesBeside), median);
  report.figures("200 tiny writes, from request to outcome, beside", "ms", times);
  report.target("the worst of those, against none", Math.max(...Object.values(times)) / times.nothing);
}
