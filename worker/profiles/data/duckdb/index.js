import { connect } from "#duckdb";
import { open, run } from "./engine.js";
import { explain } from "./errors.js";
import { readInput } from "./inputs.js";
import { toParameter } from "./rows.js";
import { addMissingColumn, forgetEmptyTables, storeTable } from "./tables.js";

const USAGE = 'Give SQL, tables by name, and values: query("FROM sales WHERE id = ?", { sales: rowsOrCsvText }, [7]).';

/** @type {Promise<unknown> | undefined} while a call waits for a workbook. Later calls may need its tables. */
let unfinished;

open();

/**
 * @param {string} sql
 * @param {unknown[]} values
 */
function runOverEmptyTables(sql, values) {
  const parameters = Array.from(values, toParameter);
  for (;;) {
    try {
      return run(sql, parameters);
    } catch (/** @type {any} */ error) {
      if (!addMissingColumn(sql, error.message)) throw error;
    }
  }
}

/**
 * Runs SQL, and gives the rows of its last statement. Tables last until the job or its session ends.
 * @param {string} sql
 * @param {Record<string, unknown> | unknown[]} [tables] each replaces any other of its name
 * @param {unknown[]} [values] for the parameters, in order. They may come in place of `tables`.
 * @returns {Promise<Record<string, unknown>[]>}
 */
export async function query(sql, tables, values) {
  if (Array.isArray(tables) && values === undefined) [tables, values] = [undefined, tables];
  const isByName = tables == null || (typeof tables === "object" && !(Symbol.iterator in tables));
  if (typeof sql !== "string" || !isByName || !Array.isArray(values ?? [])) throw new TypeError(USAGE);
  // Otherwise nothing is awaited, so that the caller is still on the stack of any error.
  while (unfinished) await unfinished;
  for (const [name, given] of Object.entries(tables ?? {})) {
    /** @param {string} note */
    const notify = (note) => console.warn("%s", `Table ${JSON.stringify(name)}: ${note}`);
    try {
      let input = readInput(name, given, notify);
      if (input instanceof Promise) {
        const { promise, resolve } = Promise.withResolvers();
        unfinished = promise;
        try {
          input = await input;
        } finally {
          resolve((unfinished = undefined));
        }
      }
      storeTable(name, input, sql).forEach(notify);
    } catch (error) {
      throw explain(error, name);
    }
  }
  try {
    return runOverEmptyTables(sql, values ?? []);
  } catch (error) {
    throw explain(error);
  }
}

/** Takes the page faults that are most of a worker's first query. It leaves nothing behind. */
export function warmUp() {
  // The template may have left a transaction open.
  connect();
  run("BEGIN");
  storeTable(
    "(warm-up)",
    {
      rows: [
        { k: "a", n: 1, x: 0.5 },
        { k: "b", n: 2, x: null },
      ],
    },
    "",
  );
  run('SELECT k, sum(n), avg(x), count(*) FROM "(warm-up)" GROUP BY k ORDER BY k');
  run("ROLLBACK");
}

/** Drops every table, and undoes every setting. */
export async function reset() {
  while (unfinished) await unfinished;
  forgetEmptyTables();
  open();
}
