// sandboxctl run --profile documents examples/profiles/report-docx.js --data examples/profiles/sales.csv -o report.docx

import { Document, HeadingLevel, Packer, Paragraph, Table, TableCell, TableRow, TextRun } from "docx";

/** @type {(cells: string[], bold?: boolean) => TableRow} */
const row = (cells, bold = false) =>
  new TableRow({
    children: cells.map(
      (text) => new TableCell({ children: [new Paragraph({ children: [new TextRun({ text, bold })] })] }),
    ),
  });

const children = [
  new Paragraph({ text: "Sales report", heading: HeadingLevel.HEADING_1 }),
  new Paragraph({ text: `There were ${data.length} sales.`, spacing: { after: 200 } }),
  new Table({
    columnWidths: [3000, 3000, 3000],
    rows: [row(["Day", "Region", "Amount"], true), ...data.map((s) => row([s.day, s.region, s.amount.toFixed(2)]))],
  }),
];

export default await Packer.toBuffer(new Document({ sections: [{ children }] }));
