// A new Node process gets the very bundle that the profiles load, with V8's code cache.

import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { checkAnswers, interleaved, latencies, median, summarize } from "../lib/measure.mjs";
import { program } from "../lib/sandboxd.mjs";
import { scratchFolder } from "../lib/scratch.mjs";

const RIVAL = "a new Node process";
const COMMON = join(dirname(program), "../share/sandboxd/profiles/common");
const CODE = `(spec) => require("charts").render(spec, { format: "png" })`;
const SPEC = {
  title: "Sales by month",
  width: 400,
  data: { values: Array.from({ length: 12 }, (_, month) => ({ month, sales: 50 + ((month * 37) % 90) })) },
  mark: "bar",
  encoding: { x: { field: "month" }, y: { field: "sales", type: "quantitative" } },
};

function nodeRunner(folder) {
  const script = join(folder, "chart.cjs");
  writeFileSync(
    join(folder, "charts.cjs"),
    `module.exports = function (module, require) { ${readFileSync(join(COMMON, "charts.cjs"))}\n}`,
  );
  writeFileSync(
    script,
    `const charts = {}, read = (name) => require("node:fs").readFileSync(${JSON.stringify(COMMON)} + "/" + name.slice(1));
     require("./charts.cjs")(charts, read);
     charts.exports.render(${JSON.stringify(SPEC)}, { format: "png" }).then((png) => process.stdout.write(png));`,
  );
  const options = { encoding: "buffer", env: { NODE_COMPILE_CACHE: join(folder, "cache") } };
  return async () => (await promisify(execFile)(process.execPath, [script], options)).stdout;
}

export default async function charts({ client }, report) {
  using cleanup = new DisposableStack();
  let serial = 0;
  const contenders = {
    sandboxd: async () =>
      Buffer.from((await client.run(`${CODE} // ${++serial}`, SPEC, { profile: "data" })).$bytes, "base64"),
    [RIVAL]: nodeRunner(scratchFolder(cleanup)),
  };
  await checkAnswers(contenders, await contenders[RIVAL]());
  const medians = summarize(await interleaved(contenders, 3, (job) => latencies(job, 3, 200)), median);
  report.figures("a bar chart as PNG: median latency", "ms", medians);
  report.target("a bar chart as PNG, times faster than a new Node process", medians[RIVAL] / medians.sandboxd, {
    atLeast: 5,
  });
}
