// sandboxctl run --profile data examples/profiles/sql.js --data examples/profiles/sales.csv

import { query } from "duckdb";

export default await query(
  `SELECT region, count(*) AS sales, sum(amount) AS total, max(day) AS latest
   FROM sales GROUP BY region ORDER BY total DESC`,
  { sales: data },
);
