// sandboxctl run --profile documents examples/profiles/report-pdf.js --data examples/profiles/sales.csv -o report.pdf

import { PDFDocument, rgb, StandardFonts } from "pdf-lib";

const pdf = await PDFDocument.create();
const font = await pdf.embedFont(StandardFonts.Helvetica);
const bold = await pdf.embedFont(StandardFonts.HelveticaBold);
const page = pdf.addPage();
const top = page.getHeight() - 80;
const largest = Math.max(...data.map((row) => row.amount));

page.drawText("Sales report", { x: 60, y: top, size: 26, font: bold });
data.forEach(({ day, region, amount }, index) => {
  const y = top - 50 - index * 28;
  const width = (250 * amount) / largest;
  page.drawText(`${day}   ${region}`, { x: 60, y, size: 12, font });
  page.drawRectangle({ x: 210, y: y - 4, width, height: 16, color: rgb(0.2, 0.45, 0.7) });
  page.drawText(amount.toFixed(2), { x: 218 + width, y, size: 12, font });
});

export default await pdf.save();
