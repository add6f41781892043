const { query, reset, warmUp } = require("./duckdb/index.js");

module.exports = { query, reset };
// The ways into DuckDB's own packages for Node, which a model tries first.
for (const name of ["AsyncDuckDB", "Database", "DuckDBInstance"]) {
  Object.defineProperty(module.exports, name, {
    get() {
      throw new TypeError(
        `duckdb has no ${name} here. Write: await query("SELECT * FROM sales", { sales: rowsOrCsvText }).`,
      );
    },
  });
}
// DuckDB seeds random() and uuid() for each connection.
module.onWorkerStart = require("#duckdb").connect;
module.onWorkerIdle = warmUp;
