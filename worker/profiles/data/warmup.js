// V8 compiles a function on its first call, and DuckDB sets much up on first use. This does both in the template.

import { render } from "charts";
import dayjs from "dayjs";
import { query, reset } from "duckdb";
import ExcelJS from "exceljs";
import _ from "lodash";
import Papa from "papaparse";

const sales = Array.from({ length: 300 }, (_row, id) => ({
  id,
  region: ["North", "South", "East", null][id % 4],
  amount: id * 1.25,
  day: dayjs("2024-01-01").add(id, "day").format("YYYY-MM-DD"),
  paid: id % 3 === 0,
}));
const notes = [{ id: 1, at: new Date(0), tags: ["a"], owner: { name: "b" }, text: "\u00e9" }];

const QUERIES = [
  "SELECT region, sum(amount) AS total FROM sales GROUP BY region ORDER BY total DESC",
  "SELECT count(*), sum(id), avg(id), avg(amount), min(day), max(amount), count(DISTINCT region) FROM sales",
  "SELECT * FROM sales WHERE amount > 10 AND id < 200 AND region IN ('North', 'East') ORDER BY id LIMIT 5",
  "SELECT date_trunc('month', day) m, strftime(day, '%Y-%m'), round(sum(amount), 2) FROM sales GROUP BY ALL ORDER BY m",
  "SELECT s.id, n.* FROM sales s JOIN notes n USING (id) LEFT JOIN sales t ON s.region = t.region ORDER BY t.day",
  "SELECT rank() OVER (PARTITION BY region ORDER BY amount), sum(amount) OVER (ORDER BY day) FROM sales",
  "WITH t AS (SELECT region, median(amount) m, count(*) n FROM sales GROUP BY 1 HAVING n > 1) FROM t ORDER BY region",
  "SELECT DISTINCT CASE WHEN paid THEN upper(region) ELSE coalesce(region, '') || id END FROM sales WHERE region LIKE 'N%'",
  "SELECT amount::DECIMAL(12, 2) * 1.5, year(day) FROM sales WHERE amount > (SELECT avg(amount) FROM sales)",
  "SELECT current_date, now() - INTERVAL 1 DAY, random(), uuid() UNION ALL SELECT NULL, NULL, 1, NULL",
];

for (let round = 0; round < 3; round++) {
  const csv = Papa.unparse(sales);
  Papa.parse(csv, { header: true, dynamicTyping: true });
  _.orderBy(Object.values(_.mapValues(_.groupBy(sales, "region"), (rows) => _.sumBy(rows, "amount"))));
  await query("SELECT 1", { sales: round % 2 ? sales : csv, notes });
  for (const sql of QUERIES) await query(sql);
  await query("SELECT missing FROM sales").catch(() => {});
}
for (let round = 0; round < 30; round++) await query(QUERIES[0], { sales: sales.slice(0, 20) });
await reset();

const few = sales.slice(0, 12);
const amount = { field: "amount", type: "quantitative" };
const CHARTS = [
  { mark: "bar", title: "Sales", encoding: { x: { field: "region" }, y: { ...amount, aggregate: "sum" } } },
  { mark: "line", encoding: { x: { field: "day", type: "temporal" }, y: amount, color: { field: "region" } } },
];
// Until V8 has optimised the rasteriser. With fewer rounds each job would, and that takes longer than its chart.
for (let round = 0; round < 14; round++) {
  await render({ data: { values: few }, width: 400, ...CHARTS[round % 3 === 1 ? 1 : 0] }, { format: "png" });
}

const book = new ExcelJS.Workbook();
book.addWorksheet("Sales").addRows(few.map(Object.values));
await new ExcelJS.Workbook().xlsx.load(await book.xlsx.writeBuffer());
