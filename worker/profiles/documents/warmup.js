// Makes documents until V8 has compiled the libraries' common paths, and optimised the hottest.

import { AlignmentType, Document, HeadingLevel, Packer, Paragraph, Table, TableCell, TableRow, TextRun } from "docx";
import { PDFDocument, rgb, StandardFonts } from "pdf-lib";
import PptxGenJS from "pptxgenjs";

const FONTS = [StandardFonts.Helvetica, StandardFonts.HelveticaBold, StandardFonts.TimesRoman];
const ROWS = [
  ["Region", "Sales"],
  ["North", "1,200"],
];

/** @param {number} round */
async function makePdf(round) {
  const pdf = await PDFDocument.create();
  pdf.setTitle("Report");
  const font = await pdf.embedFont(FONTS[round % FONTS.length]);
  const page = round % 2 ? pdf.addPage() : pdf.addPage([595, 842]);
  const x = page.getSize().width - font.widthOfTextAtSize("Report", 24);
  page.drawText(`Report ${round}`, { x, y: 700, size: 24, font, color: rgb(0, 0.2, 0.4) });
  page.drawText("Some words, which wrap at the margin.", { x: 50, y: 600, size: 12, maxWidth: 100 });
  page.drawRectangle({ x: 50, y: 500, width: 100.5, height: 20, color: rgb(0.9, 0.9, 0.9) });
  page.drawLine({ start: { x: 50, y: 490 }, end: { x: 200, y: 490 }, thickness: 1 });
  return pdf.save();
}

function makeDocx() {
  /** @param {string} text */
  const cell = (text) => new TableCell({ children: [new Paragraph(text)] });
  const children = [
    new Paragraph({ text: "Report", heading: HeadingLevel.HEADING_1, alignment: AlignmentType.CENTER }),
    new Paragraph({ children: [new TextRun({ text: "Bold", bold: true, size: 24 })], bullet: { level: 0 } }),
    new Table({ rows: ROWS.map((row) => new TableRow({ children: row.map(cell) })) }),
  ];
  return Packer.toBuffer(new Document({ sections: [{ children }] }));
}

// No chart: the library numbers those for as long as it lives.
function makePptx() {
  const pptx = new PptxGenJS();
  const slide = pptx.addSlide();
  slide.addText("Report", { x: 1, y: 1, w: 8, h: 1, fontSize: 24, bold: true, color: "003366" });
  slide.addTable(ROWS.map((row) => row.map((text) => ({ text }))));
  slide.addShape(pptx.ShapeType.rect, { x: 1, y: 4, w: 2, h: 1, fill: { color: "EEEEEE" } });
  return pptx.write({ outputType: "uint8array" });
}

for (let round = 0; round < 5; round++) {
  await makeDocx();
  await makePptx();
  await PDFDocument.load(await makePdf(round));
}
for (let round = 0; round < 300; round++) await makePdf(round);
