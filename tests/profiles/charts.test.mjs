// `charts`, `fonts` and `exceljs`, which both `data` and `documents` have. Here no warm-up has loaded them.

import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { bytesOf, folder, isInstalled, run, unzip, write } from "./support/harness.mjs";

const daemon = await startDaemon({ settings: ["profiles.documents.warmup="] });
const { session } = await daemon.call("session.open", { profile: "documents" });
const execute = (code, data) => daemon.profile().execute(code, { data, session });
const valueOf = (code, data) => daemon.profile().valueOf(code, { data, session });

const bars = (...labels) => ({
  data: { values: labels.map((label, index) => ({ label, n: index + 1 })) },
  mark: "bar",
  encoding: { y: { field: "label" }, x: { field: "n", type: "quantitative" } },
});
const draw = (spec, options) => execute(`require("charts").render(...data)`, [spec, options ?? {}]);
const widthOf = async (spec) => Number(/<svg [^>]*width="(\d+)"/.exec((await draw(spec)).value)[1]);

test("a chart is laid out by the real widths of its text", async () => {
  // In Arial at 10 px, a W is 9.44 px wide and an i 2.22.
  const difference = (await widthOf(bars("WWWWWWWWWW"))) - (await widthOf(bars("iiiiiiiiii")));
  ok(Math.abs(difference - 72.2) <= 1, `${difference}`);
});

test("an SVG holds its labels as text, and no label can break it", async () => {
  const { value } = await draw(bars("Győr", "<b>&\u0001"));
  match(value, />Győr<\/text>/);
  match(value, />&lt;b&gt;&amp;\ufffd<\/text>/);
});

test("a PNG has its scale, and shows each letter", async () => {
  const png = async (label) => bytesOf((await draw(bars(label), { format: "png", scale: 2 })).value);
  const [hungarian, german] = [await png("Győr"), await png("Györ")];
  equal(hungarian.toString("latin1", 1, 4), "PNG");
  deepEqual([hungarian.readUInt32BE(16), german.readUInt32BE(16)], Array(2).fill(2 * (await widthOf(bars("Győr")))));
  ok(!hungarian.equals(german));
});

test("a PNG warns of the characters that it cannot show", async () => {
  deepEqual((await draw(bars("Αθήνα", "Київ"), { format: "png" })).logs, []);
  match((await draw(bars("東京"), { format: "png" })).logs[0].message, /lack 東 京/);
});

test("a chart takes BigInts and workspace files, and leaves the script's rows alone", async () => {
  const code = `const rows = [{ day: "2025-01-02", n: 7n }], { render } = require("charts");
    require("fs").writeFileSync("rows.csv", "day,n\\n2025-01-02,7");
    const chart = { mark: "bar", encoding: { x: { field: "day", type: "temporal" }, y: { field: "n", type: "quantitative" } } };
    const drawn = [await render({ ...chart, data: { values: rows } }), await render({ ...chart, data: { url: "rows.csv" } })];
    [drawn.map((svg) => svg.includes("n: 7")), rows[0].day, Reflect.ownKeys(rows[0]).length]`;
  deepEqual(await valueOf(code), [[true, true], "2025-01-02", 2]);
});

test("a chart that cannot be drawn is an error that names the cause", async () => {
  const good = bars("a");
  for (const [spec, options, cause] of [
    [{ ...good, encoding: { x: { field: "amount" } } }, {}, /"amount", which no row has. The fields are label, n/],
    [{ data: good.data, layer: [{ mark: "bars" }] }, {}, /no mark "bars"/],
    [{ ...good, data: good.data.values }, {}, /data: \{ values: rows \}/],
    [{ ...good, data: { url: "absent.csv" } }, {}, /absent.csv: ENOENT/],
    [{ ...good, transform: [{ calculate: "datum.x.y", as: "z" }] }, {}, /reading 'y'/],
    [good, { format: "jpeg" }, /"svg" or "png"/],
    [good, { format: "png", scale: 0 }, /scale/],
    [good, { format: "png", scale: 1000 }, /pixels cannot be drawn/],
  ]) {
    match((await draw(spec, options)).error?.message ?? "it was drawn", cause);
  }
});

const skip = !isInstalled("pdftoppm") && "poppler-utils is not installed";
for (const font of ["sans", "sansBold", "mono"]) {
  test(`a PDF in ${font} says Győr, and looks the same with a subset of the font`, { skip }, async () => {
    const text = "Győr Łódź Αθήνα Київ €1,200";
    const pixels = [];
    for (const subset of [true, false]) {
      const code = async ({ font, subset, text }) => {
        const pdf = await require("pdf-lib").PDFDocument.create();
        pdf.registerFontkit(require("@pdf-lib/fontkit"));
        const embedded = await pdf.embedFont(require("fonts")[font], { subset });
        pdf.addPage([420, 40]).drawText(text, { font: embedded, x: 5, y: 12 });
        return pdf.save();
      };
      const file = write("text.pdf", bytesOf(await valueOf(code, { font, subset, text })));
      equal(run("pdftotext", file, "-").stdout.trim(), text);
      equal(run("pdftoppm", "-gray", "-singlefile", file, join(folder, "page")).stderr, "");
      pixels.push(readFileSync(join(folder, "page.pgm")));
    }
    ok(pixels[0].equals(pixels[1]));
  });
}

const BOOK = `const book = new (require("exceljs").Workbook)();
  book.addWorksheet("a").addRows([["=1+1", "+A1", "-A1", "@A1", "\\t=1", "-5", -5, "a=b"], [{ formula: "2+3", result: 5 }]]);`;

test("in a workbook, only what the script calls a formula is one", async () => {
  const files = unzip(bytesOf(await valueOf(`${BOOK} book.xlsx.writeBuffer()`)));
  deepEqual(files["xl/worksheets/sheet1.xml"].match(/<f>.*?<\/f>/g), ["<f>2+3</f>"]);
  match(files["xl/sharedStrings.xml"], /<t>=1\+1<\/t>/);
});

test("in CSV, text that a spreadsheet would run is escaped, unless the script says not to", async () => {
  const csv = (options) => valueOf(`${BOOK} String(await book.csv.writeBuffer(${options}))`);
  equal(await csv(""), "'=1+1,'+A1,'-A1,'@A1,'\t=1,-5,-5,a=b\n5");
  equal(await csv("{ formatterOptions: { transform: (row) => row.slice(0, 1) } }"), "'=1+1\n5");
  equal(await csv("{ escapeFormulae: false }"), "=1+1,+A1,-A1,@A1,\t=1,-5,-5,a=b\n5");
});

test("a workbook is streamed to the workspace, and read back", async () => {
  const code = `import ExcelJS, { Workbook } from "exceljs";
    const writer = new ExcelJS.stream.xlsx.WorkbookWriter({ filename: "a.xlsx" });
    writer.addWorksheet("a").addRow(["Győr", 2]).commit();
    await writer.commit();
    (await new Workbook().xlsx.readFile("a.xlsx")).getWorksheet("a").getRow(1).values.slice(1)`;
  deepEqual(await valueOf(code), ["Győr", 2]);
});
