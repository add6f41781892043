// sandboxctl run --profile documents examples/profiles/report-pptx.js --data examples/profiles/sales.csv -o report.pptx

import PptxGenJS from "pptxgenjs";

const pptx = new PptxGenJS();
const slide = pptx.addSlide();
slide.addText("Sales report", { x: 0.4, y: 0.3, w: 9, h: 0.8, fontSize: 30, bold: true });
slide.addTable(
  data.map(({ day, region, amount }) => [day, region, amount.toFixed(2)]),
  { x: 0.5, y: 1.4, w: 3.8, fontSize: 12, border: { pt: 0.5, color: "BBBBBB" } },
);
const series = { name: "Amount", labels: data.map((row) => row.region), values: data.map((row) => row.amount) };
slide.addChart(pptx.ChartType.bar, [series], { x: 4.7, y: 1.2, w: 4.9, h: 3.9, chartColors: ["3373B3"] });

export default await pptx.write({ outputType: "uint8array" });
