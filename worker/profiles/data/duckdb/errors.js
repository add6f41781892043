// Turns DuckDB's errors into ones that a script's author can act on.

import { readRows } from "./results.js";
import { run } from "./engine.js";
import { XMLHttpRequest } from "./no_network.js";

const TABLES_ADVICE = 'Pass data as a table: query("SELECT * FROM sales", { sales: rowsOrCsvText }).';
const ICU_ADVICE = "Use TIMESTAMP rather than TIMESTAMPTZ: all times are in UTC. For other zones, use Intl.";
/** @type {Map<string, string>} */
const ADVICE = new Map(
  Object.entries({
    json: "Use JSON.parse first: nested objects and arrays in rows become structs and lists.",
    icu: ICU_ADVICE,
  }),
);
const MOST_CANDIDATES = 8;

/**
 * Some errors come as JSON.
 * @param {string} message
 */
function plain(message) {
  try {
    const { exception_type: type, exception_message: text } = JSON.parse(message);
    return `${type} Error: ${text}`;
  } catch {
    return message;
  }
}

/** @param {string} message */
function neededExtension(message) {
  const asked = /(\w+)\.duckdb_extension/.exec(XMLHttpRequest.url);
  XMLHttpRequest.url = "";
  const named = /exists in the (\w+) extension|\bINSTALL (\w+);|(?:required e|E)xtension ['"](\w+)['"]/.exec(message);
  return asked?.[1] ?? named?.slice(1).find(Boolean);
}

function listTables() {
  try {
    const names = readRows(run("SHOW TABLES")).map(({ name }) => name);
    return names.length > 0 ? `The tables are ${names.join(", ")}.` : `There are no tables. ${TABLES_ADVICE}`;
  } catch {
    return "";
  }
}

/** @param {string} message */
function reword(message) {
  // Without the line of SQL that it quotes, which could hold any words.
  const [cause] = message.split("\n\nLINE ");
  const extension = neededExtension(cause);
  if (extension || /(?:Loading|Installing) (?:external )?extensions is disabled|\.duckdb\/extensions/.test(cause)) {
    const subject = /(?:Function|Type|Collation|Setting) with name "?[^\s"]+"?/.exec(cause)?.[0] ?? "This SQL";
    return (
      `${subject} needs ${extension ? `DuckDB's ${extension} extension` : "a DuckDB extension"}, and extensions ` +
      `cannot be loaded here. ${ADVICE.get(extension ?? "") ?? TABLES_ADVICE}`
    );
  }
  if (/^Permission Error/.test(cause)) return `SQL cannot reach files or the network here. ${TABLES_ADVICE}`;
  if (/std::bad_alloc|^Out of Memory Error|^(?:malloc|realloc) of size/.test(cause))
    return `DuckDB is out of memory: ${cause.split("\n")[0]}`;
  if (/^Catalog Error: Table with name/.test(cause)) return `${cause.split("\n")[0]} ${listTables()}`;
  const short = message.replace(new RegExp(`((?:\\n\\t.*){${MOST_CANDIDATES}})(?:\\n\\t.*)+`), "$1\n\t...");
  return cause.split("\n")[0].includes("WITH TIME ZONE") ? `${short}\n${ICU_ADVICE}` : short;
}

/**
 * @param {unknown} thrown
 * @param {string} context goes before the message
 */
export function explain(thrown, context) {
  if (!(thrown instanceof Error)) {
    // A C++ exception that nothing caught. Outside a query, the only cause is a failed allocation.
    return thrown instanceof WebAssembly.Exception ? new RangeError(`${context}DuckDB is out of memory.`) : thrown;
  }
  const Kind = /** @type {ErrorConstructor} */ (thrown instanceof TypeError ? TypeError : Error);
  return new Kind(context + reword(plain(thrown.message)));
}
