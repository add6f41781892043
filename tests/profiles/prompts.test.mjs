// What `describe` and the examples tell people to write must run.

import { deepEqual, doesNotMatch, equal, match, ok } from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { example, folder, isInstalled, run, runJob, write } from "./support/harness.mjs";

const daemon = await startDaemon({
  settings: [
    `profiles.reports.extends=["data", "documents"]`,
    `profiles.own.libraries=${write("charts.js", "exports.mine = true")}`,
  ],
});

test("the prompt has an example of every built-in library, and each runs without a warning", async () => {
  const { prompt, libraries } = await daemon.call("describe", { profile: "reports" });
  const builtIn = (await daemon.call("describe")).libraries;
  const examples = [...prompt.matchAll(/^```js\n(.*?)\n```$/gms)].map((found) => found[1]);
  const shown = examples.join().match(/(?<=require\(")[^"]+/g);
  deepEqual(
    libraries.filter((name) => !builtIn.includes(name) && !shown.includes(name)),
    [],
  );
  for (const code of examples) {
    const { value, error, logs } = await daemon.profile("reports").execute(code);
    deepEqual([error, logs], [undefined, []], code);
    ok(value, code);
  }
});

test("an operator's library is not described as the built-in one of its name", async () => {
  const { prompt } = await daemon.call("describe", { profile: "own" });
  match(prompt, /`require\("charts"\)`/);
  doesNotMatch(prompt, /Vega/);
});

const skip = !isInstalled("pdftotext") && "poppler-utils is not installed";
test("the example goes from a spreadsheet through SQL and a chart to a PDF", { skip }, () => {
  const pdf = join(folder, "report.pdf");
  const words = [example("workbook-to-pdf.js"), "--file", example("sales.xlsx"), "-o", pdf];
  const { status, stderr } = runJob(daemon, "--profile", "reports", "--timeout", "60s", ...words);
  equal(status, 0, stderr);
  match(
    run("pdftotext", "-layout", pdf, "-").stdout,
    /Győr +€2,190.50\s+Київ +€1,510.75\s+Zürich +€860.00\s+Αθήνα +€430.25/,
  );
  match(run("pdfimages", "-list", pdf).stdout, / image +1\d{3} /);
});
