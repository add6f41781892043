const { connect, query, reset } = require("./duckdb/index.js");

module.exports = { query, reset };
// DuckDB seeds random() and uuid() for each connection.
module.onWorkerStart = connect;
