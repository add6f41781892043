// What the globals and Node's modules cost: when they are first used, and over a lot of data.

import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { runInNewContext } from "node:vm";
import { interleaved, latencies, median, summarize } from "../lib/measure.mjs";
import { ROOMY } from "../lib/workloads.mjs";

const NODE = "plain Node";
const SLOWEST_SHOWN = 8;

/** What a script would do first with a global, where that loads or compiles more than reading the name does. */
const FIRST_CALLS = {
  AbortController: "new AbortController().abort()",
  Blob: "new Blob(['a']).text()",
  CompressionStream: "new CompressionStream('gzip')",
  ReadableStream: "ReadableStream.from([1]).getReader().read()",
  Request: "new Request('https://example.com/', { method: 'POST', body: 'a' }).text()",
  Response: "Response.json({}).json()",
  Temporal: "Temporal.PlainDate.from('2024-01-31').add({ months: 1 }).toString()",
  TextDecoder: "new TextDecoder().decode(Uint8Array.of(97), { stream: true })",
  URL: "new URL('https://example.com/?a=1').searchParams.get('a')",
  URLPattern: "new URLPattern({ pathname: '/:id' }).test('https://example.com/1')",
  crypto: "crypto.subtle.digest('SHA-256', Uint8Array.of(1))",
  performance: "performance.now()",
  process: "process.stdout.write('a')",
  structuredClone: "structuredClone({})",
  "node:crypto": "require('crypto').createHmac('sha256', 'key').update('a').digest('hex')",
  "node:assert": "require('assert').deepStrictEqual({ a: [1] }, { a: [1] })",
  "node:readline": "Array.fromAsync(require('readline').createInterface({ input: process.stdin }))",
  "node:stream": "require('stream/promises').pipeline(['a'], new (require('stream').PassThrough)().resume())",
  "node:zlib": "require('zlib').gzipSync('a')",
};

async function firstUses(client, report) {
  const { globals, libraries } = await client.call("describe");
  const ofV8 = runInNewContext("Object.getOwnPropertyNames(globalThis)");
  const uses = {
    ...Object.fromEntries(globals.filter((name) => !ofV8.includes(name)).map((name) => [name, name])),
    ...Object.fromEntries(libraries.map((name) => [`node:${name}`, `require("${name}")`])),
    ...FIRST_CALLS,
  };
  async function wallMs(use) {
    const times = [];
    const job = async () => {
      const { error, stats } = await client.call("execute", { code: `async () => { await ${use}; return 1 }` });
      if (error) throw new Error(`${use}: ${error.message}`);
      times.push(stats.wallMs);
    };
    await latencies(job, 15, 10);
    return median(times);
  }
  const empty = await wallMs("1");
  const costs = [];
  for (const [name, use] of Object.entries(uses)) costs.push([name, (await wallMs(use)) - empty]);
  costs.sort((a, b) => b[1] - a[1]);
  const title = `the slowest first uses of ${costs.length} globals and modules`;
  report.figures(title, "ms", Object.fromEntries(costs.slice(0, SLOWEST_SHOWN)));
  report.target("the slowest first use of a global or a module, ms more than an empty job", costs[0][1], { atMost: 5 });
}

/** Each takes 10 MB, and gives bytes. */
const BULK = {
  "SHA-256": (input) => require("crypto").createHash("sha256").update(input).digest(),
  "AES-GCM": async (input) => {
    const key = await crypto.subtle.importKey("raw", new Uint8Array(32), "AES-GCM", false, ["encrypt"]);
    return crypto.subtle.encrypt({ name: "AES-GCM", iv: new Uint8Array(12) }, key, input);
  },
  gzip: (input) => require("zlib").gzipSync(input),
};

/** Runs cold on both sides. Making the input is not timed. */
async function timed(work) {
  const lines = Array.from({ length: 5000 }, (_, id) => `${id},customer ${(id * id) % 9973},${(id * 37) % 1000}\n`);
  const page = new TextEncoder().encode(lines.join(""));
  const input = new Uint8Array(1e7);
  for (let at = 0; at < input.length; at += page.length) input.set(page.subarray(0, input.length - at), at);
  const start = performance.now();
  const output = new Uint8Array(await work(input));
  return { ms: performance.now() - start, check: require("zlib").crc32(output) };
}

export default async function builtins({ client }, report) {
  await firstUses(client, report);
  for (const [name, work] of Object.entries(BULK)) {
    const code = `(${timed})(${work})`;
    const printing = `${code}.then((result) => console.log(JSON.stringify(result)))`;
    const runs = {
      sandboxd: () => client.run(code, null, { limits: ROOMY }),
      [NODE]: () => JSON.parse(execFileSync(process.execPath, ["-e", printing], { env: {} })),
    };
    const results = await interleaved(runs, 7, (run) => run());
    deepStrictEqual(results.sandboxd[0].check, results[NODE][0].check, `${name} gives other bytes than Node's`);
    const times = summarize(results, (samples) => median(samples.map(({ ms }) => ms)));
    report.figures(`${name} over 10 MB`, "ms", times);
    report.target(`${name} over 10 MB, against ${NODE}`, times.sandboxd / times[NODE], { atMost: 1.5 });
  }
}
