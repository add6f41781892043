import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { example, runJob } from "./support/harness.mjs";

const daemon = await startDaemon();
const { valueOf } = daemon.profile("data");

test("the example's SQL gives plain rows", () => {
  const { stdout } = runJob(daemon, example("sql.js"), "--profile", "data", "--data", example("sales.csv"));
  deepEqual(JSON.parse(stdout)[0], { region: "North", sales: 2, total: 2190.5, latest: "2025-02-17" });
});

test("lodash, papaparse and dayjs work as their READMEs show", async () => {
  const code = `import _, { chunk } from "lodash";
    import Papa from "papaparse";
    import dayjs from "dayjs";
    import "dayjs/locale/es";
    dayjs.extend(require("dayjs/plugin/advancedFormat.js"));
    [_.sum([1, 2]), chunk([1, 2], 1), require("lodash/fp").map((n) => n * 2)([1]), require("lodash/at")([5], 0),
      _.template("<%= a %>")({ a: 1 }), Papa.parse("a\\n1", { header: true }).data,
      dayjs("2018-05-05").locale("es").format("Q MMMM")]`;
  deepEqual(await valueOf(code), [3, [[1], [2]], [2], [5], "1", [{ a: "1" }], "2 mayo"]);
});

test("Papa.unparse writes no formula, unless the script says so", async () => {
  const code = `const { unparse } = require("papaparse"), rows = [["=1+1", "-5", -5, "a=b"]];
    [unparse(rows), unparse(rows, { delimiter: ";" }), unparse(rows, { escapeFormulae: false })]`;
  deepEqual(await valueOf(code), [`"'=1+1",-5,-5,a=b`, `"'=1+1";-5;-5;a=b`, "=1+1,-5,-5,a=b"]);
  const others = `require("papaparse").unparse([["+1 (555) 0100", "@ann", "- milk", "@SUM(A1)", "-2+cmd|x"]])`;
  equal(await valueOf(others), `+1 (555) 0100,@ann,- milk,"'@SUM(A1)","'-2+cmd|x"`);
});
