// Turns DuckDB's errors into ones that a script's author can act on.

import { run } from "./engine.js";

const TABLES_ADVICE =
  'Pass data as a table: query("SELECT * FROM sales", { sales: rowsOrTextOrBytes }), or { sales: { file: "sales.csv" } }.';
const DATE_ADVICE = "That column is a date already. To keep it as text, give its table { textColumns: [name] }.";
const MOST_CANDIDATES = 8;

function listTables() {
  try {
    const names = run("SHOW TABLES").map(({ name }) => name);
    return names.length > 0 ? `The tables are ${names.join(", ")}.` : `There are no tables. ${TABLES_ADVICE}`;
  } catch {
    return "";
  }
}

/** @param {string} message */
function reword(message) {
  // Without the line of SQL that it quotes, which could hold any words.
  const [cause] = message.split("\n\nLINE ");
  const [headline] = cause.split("\n");
  const named = /exists in the (\w+) extension|\bINSTALL (\w+);|(?:required e|E)xtension ['"](\w+)['"]/.exec(cause);
  const extension = named?.slice(1).find(Boolean);
  if (extension || /(?:Loading|Installing) (?:external )?extensions is disabled|\.duckdb\/extensions/.test(cause)) {
    const subject = /(?:Function|Type|Collation|Setting) with name "?[^\s"]+"?/.exec(cause)?.[0] ?? "This SQL";
    return (
      `${subject} needs ${extension ? `DuckDB's ${extension} extension` : "a DuckDB extension"}, and extensions ` +
      `cannot be loaded here. JSON, time zones and Parquet are built in. ${TABLES_ADVICE}`
    );
  }
  if (/^Permission Error/.test(cause)) return `SQL cannot reach files or the network here. ${TABLES_ADVICE}`;
  if (/std::bad_alloc|Out of Memory Error|Failed to allocate block/i.test(headline))
    return `DuckDB is out of memory: ${headline}`;
  if (/^Catalog Error: Table with name/.test(cause)) return `${headline} ${listTables()}`;
  if (/'(?:try_)?strptime\((?:DATE|TIMESTAMP)/.test(headline)) return `${headline}\n${DATE_ADVICE}`;
  return message.replace(new RegExp(`((?:\\n\\t.*){${MOST_CANDIDATES}})(?:\\n\\t.*)+`), "$1\n\t...");
}

/**
 * @param {unknown} thrown
 * @param {string} [table] that was being loaded
 */
export function explain(thrown, table) {
  if (!(thrown instanceof Error)) return thrown;
  // The reader's messages quote cells, which could hold any words, and only DuckDB's start like this.
  const isDuckDbs = /^[\w ]+ Error\b|^std::/.test(thrown.message);
  const message = isDuckDbs ? reword(thrown.message) : thrown.message;
  const Kind = isDuckDbs ? Error : thrown instanceof RangeError ? RangeError : TypeError;
  if (table === undefined) return new Kind(message);
  const error = new Kind(
    `Cannot load the table ${JSON.stringify(table)}: ${message.replace(/'\/lent\/\d+\.parquet'/, "given")}`,
  );
  // Such as ENOENT.
  return "code" in thrown ? Object.assign(error, { code: thrown.code }) : error;
}
