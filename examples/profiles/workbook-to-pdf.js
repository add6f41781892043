// From a spreadsheet, through SQL and a chart, to a PDF.
//
// sandboxctl profile add reports --extends data,documents
// sandboxctl run --profile reports examples/profiles/workbook-to-pdf.js --file examples/profiles/sales.xlsx -o report.pdf

import fontkit from "@pdf-lib/fontkit";
import { render } from "charts";
import { query } from "duckdb";
import { sans, sansBold } from "fonts";
import { PDFDocument } from "pdf-lib";

const totals = await query(
  "SELECT city, sum(amount) AS total FROM sales WHERE day >= ? GROUP BY city ORDER BY total DESC",
  { sales: { file: "sales.xlsx" } },
  ["2025-01-01"],
);

const chart = {
  width: 400,
  height: { step: 28 },
  data: { values: totals },
  mark: "bar",
  encoding: {
    y: { field: "city", sort: "-x", title: null },
    x: { field: "total", type: "quantitative", title: "Sales (€)" },
  },
};

const pdf = await PDFDocument.create();
pdf.registerFontkit(fontkit);
const [font, bold] = await Promise.all([sans, sansBold].map((bytes) => pdf.embedFont(bytes, { subset: true })));
// Three pixels to a point, so that it prints well.
const picture = await pdf.embedPng(await render(chart, { format: "png", scale: 3 }));
const { width, height } = picture.scale(1 / 3);

const page = pdf.addPage();
const top = page.getHeight() - 80;
page.drawText("Sales by city, 2025", { x: 60, y: top, size: 24, font: bold });
page.drawImage(picture, { x: 55, y: top - 30 - height, width, height });
totals.forEach(({ city, total }, index) => {
  const y = top - height - 70 - index * 20;
  const amount = total.toLocaleString("en", { style: "currency", currency: "EUR" });
  page.drawText(city, { x: 60, y, size: 12, font });
  page.drawText(amount, { x: 280 - font.widthOfTextAtSize(amount, 12), y, size: 12, font });
});

export default await pdf.save();
