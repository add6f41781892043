import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { bytesOf, example, folder, isInstalled, run, runJob, unzip, write } from "./support/harness.mjs";

const daemon = await startDaemon();
const { execute, valueOf } = daemon.profile("documents");

const reports = {};
for (const kind of ["pdf", "docx", "pptx"]) {
  reports[kind] = join(folder, `${kind}-report.${kind}`);
  const options = ["--profile", "documents", "--data", example("sales.csv"), "--output", reports[kind]];
  const { status, stderr } = runJob(daemon, example(`report-${kind}.js`), ...options, "--timeout", "60s");
  equal(status, 0, stderr);
}

const WORDS = [/Sales report/, /Zürich/, /2025-03-10/, /1510\.75/];
const unless = (...programs) => ({ skip: !programs.every(isInstalled) && `needs ${programs.join(" and ")}` });

function checkPdf(path) {
  const { stdout, stderr } = run("pdftotext", path, "-");
  equal(stderr, "");
  for (const words of WORDS) match(stdout, words);
  match(run("pdfinfo", path).stdout, /Pages:\s+1\n/);
}

test("the example's PDF has a header, and a trailer that points at its cross-references", () => {
  const text = readFileSync(reports.pdf, "latin1");
  match(text, /^%PDF-1\.7/);
  const offset = Number(/startxref\n(\d+)\n%%EOF$/.exec(text)[1]);
  match(text.slice(offset, offset + 300), /^\d+ 0 obj[^]*\/Type \/XRef/);
});

test("the examples' DOCX and PPTX are sound archives that hold the data", () => {
  const slides = unzip(readFileSync(reports.pptx));
  for (const words of WORDS) {
    match(unzip(readFileSync(reports.docx))["word/document.xml"], words);
    match(slides["ppt/slides/slide1.xml"], words);
  }
  match(slides["ppt/charts/chart1.xml"], /1510\.75/);
});

test("poppler reads the example's PDF", unless("pdftotext"), () => checkPdf(reports.pdf));

test("LibreOffice opens the examples' DOCX and PPTX", unless("soffice", "pdftotext"), () => {
  const settings = `-env:UserInstallation=file://${folder}/office`;
  run("soffice", settings, "--headless", "--convert-to", "pdf", "--outdir", folder, reports.docx, reports.pptx);
  for (const kind of ["docx", "pptx"]) checkPdf(join(folder, `${kind}-report.pdf`));
});

test("pdf-lib loads, changes and saves a PDF that comes as data", async () => {
  const code = `const { PDFDocument } = require("pdf-lib");
    const pdf = await PDFDocument.load(data);
    pdf.addPage();
    (await PDFDocument.load(await pdf.saveAsBase64())).getPageCount()`;
  equal(await valueOf(code, { data: { $bytes: readFileSync(reports.pdf, "base64") } }), 2);
});

const FONT = "/usr/share/fonts/truetype/liberation/LiberationSans-Regular.ttf";
test("pdf-lib embeds a font", { skip: !existsSync(FONT) ? `needs ${FONT}` : unless("pdftotext").skip }, async () => {
  const code = `import { PDFDocument } from "pdf-lib";
    import fontkit from "@pdf-lib/fontkit";
    const pdf = await PDFDocument.create();
    pdf.registerFontkit(fontkit);
    pdf.addPage().drawText("Привет", { x: 50, y: 50, font: await pdf.embedFont(data, { subset: true }) });
    pdf.save()`;
  const pdf = await valueOf(code, { data: { $bytes: readFileSync(FONT, "base64") } });
  match(run("pdftotext", write("font.pdf", bytesOf(pdf)), "-").stdout, /Привет/);
});

test("a character that the standard fonts lack gets a hint", async () => {
  const { error } = await execute(`(await require("pdf-lib").PDFDocument.create()).addPage().drawText("→")`);
  match(error.hint, /standard fonts/);
});

test("each way of packing a DOCX gives the document", async () => {
  const packed = await valueOf(`import * as docx from "docx";
    const doc = new docx.Document({ sections: [{ children: [new docx.Paragraph("Hello")] }] });
    const { Packer } = docx, blob = await Packer.toBlob(doc);
    [await Packer.toBuffer(doc), await Packer.toArrayBuffer(doc), blob, await blob.arrayBuffer(),
      Buffer.from(await Packer.toBase64String(doc), "base64")]`);
  equal(packed.length, 5);
  for (const value of packed) match(unzip(bytesOf(value))["word/document.xml"], /Hello/);
});

const DECK = `const pptxgen = require("pptxgenjs"), pptx = new pptxgen(), slide = pptx.addSlide();
  slide.addText("Hello", { x: 1, y: 1 });`;

test("each output type of a PPTX gives the presentation", async () => {
  const written = await valueOf(`${DECK}
    const write = (outputType) => pptx.write({ outputType, compression: true });
    [await pptx.write(), await pptx.stream(), Buffer.from(await write("base64"), "base64"),
      ...(await Promise.all(["arraybuffer", "blob", "nodebuffer", "uint8array"].map(write)))]`);
  equal(written.length, 7);
  for (const value of written) match(unzip(bytesOf(value))["ppt/slides/slide1.xml"], /Hello/);
});

test("pptxgenjs names a missing image, and says that it has no network", async () => {
  const messageOf = async (code) => (await execute(DECK + code)).error.message;
  match(await messageOf(`slide.addImage({ path: "a.png" }); pptx.write()`), /a\.png/);
  match(await messageOf(`slide.addImage({ path: "http://localhost/a.png" }); pptx.write()`), /no network/);
});

test("in a session, pptxgenjs reads images from the workspace and writes to it", async () => {
  const { session } = await daemon.call("session.open", { profile: "documents" });
  await daemon.call("file.write", { session, path: "logo.png", content: "the image" });
  await valueOf(`${DECK} slide.addImage({ path: "logo.png" }); pptx.writeFile({ fileName: "deck" })`, { session });
  const { content } = await daemon.call("file.read", { session, path: "deck.pptx" });
  ok(Object.values(unzip(bytesOf(content))).includes("the image"));
});

test("ids and dates in documents are each job's own", async () => {
  const code = `const docx = require("docx"), pdf = await require("pdf-lib").PDFDocument.create();
    [docx.uniqueId(), +pdf.getCreationDate()]`;
  const before = Date.now() - 1000;
  const [first, second] = [await valueOf(code), await valueOf(code)];
  notEqual(first[0], second[0]);
  ok(first[1] >= before);
});

test("the built-in profiles add no global, and the default one names the profile of each library", async () => {
  const plain = daemon.profile("default");
  const globals = "Object.getOwnPropertyNames(globalThis).sort()";
  const { libraries: common } = await daemon.call("describe", {});
  for (const profile of ["documents", "data"]) {
    deepEqual(await daemon.profile(profile).valueOf(globals), await plain.valueOf(globals));
    const own = (await daemon.call("describe", { profile })).libraries.filter((name) => !common.includes(name));
    equal(own.length, 7);
    for (const name of own) {
      const owner = ["exceljs", "charts", "fonts"].includes(name) ? "data" : profile;
      match((await plain.execute(`import "${name}"`)).error.hint, RegExp(`profile "${owner}"`));
    }
  }
});
