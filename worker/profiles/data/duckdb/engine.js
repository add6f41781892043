// DuckDB-WASM's blocking bindings, started once in the template.

import { createDuckDB, DEFAULT_RUNTIME, VoidLogger } from "@duckdb/duckdb-wasm/blocking";

const SETTINGS = `
  SET autoinstall_known_extensions = false;
  SET autoload_known_extensions = false;
  SET temp_directory = '';
  SET enable_external_access = false;`;

// Nearly all that can be done with a TIMESTAMPTZ takes the icu extension. These give the time in UTC instead.
const NOW = "system.main.now()::TIMESTAMP";
const CLOCK = {
  now: NOW,
  get_current_timestamp: NOW,
  current_localtimestamp: NOW,
  transaction_timestamp: NOW,
  current_date: `${NOW}::DATE`,
  today: `${NOW}::DATE`,
  get_current_time: `${NOW}::TIME`,
  current_localtime: `${NOW}::TIME`,
};
const MACROS = [
  ...Object.entries(CLOCK).map(([name, body]) => `"${name}"() AS ${body}`),
  "to_timestamp(seconds) AS system.main.to_timestamp(seconds)::TIMESTAMP",
].map((macro) => `CREATE MACRO ${macro};`);

/** @type {any} */
let bindings;
/** @type {number | undefined} */
let connection;

async function start() {
  const unused = { mainModule: "", mainWorker: "" };
  bindings = await createDuckDB({ mvp: unused, eh: unused }, new VoidLogger(), DEFAULT_RUNTIME);
  /** @type {(imports: WebAssembly.Imports, done: Function) => unknown} */
  bindings.instantiateWasm = (imports, done) => {
    const module = require("#duckdb.wasm");
    Reflect.set(duckdbGlobals, "runtime", DEFAULT_RUNTIME);
    WebAssembly.instantiate(/** @type {WebAssembly.Module} */ (module), imports).then((made) => done(made, module));
    return {};
  };
  await bindings.instantiate();

  // The bindings never check, and would write at address 0.
  const allocate = bindings.mod._malloc;
  bindings.mod._malloc = (/** @type {number} */ size) => {
    const address = allocate(size);
    if (address === 0) throw new RangeError("DuckDB is out of memory.");
    return address;
  };
  open();
}

export const started = start();

/** Starts over with an empty database. */
export function open() {
  disconnect();
  bindings.open({ arrowLosslessConversion: true, query: { castBigIntToDouble: false } });
  connect();
  run(SETTINGS + MACROS.join(""));
}

function disconnect() {
  if (connection !== undefined) bindings.disconnect(connection);
  connection = undefined;
}

export function connect() {
  disconnect();
  connection = bindings.connect().useUnsafe((/** @type {unknown} */ _, /** @type {number} */ id) => id);
}

/**
 * @param {string} sql
 * @returns {Uint8Array} the last statement's result, as an Arrow file
 */
export const run = (sql) => bindings.runQuery(connection, sql);

/**
 * @param {string} name
 * @param {Uint8Array} stream of Arrow batches
 * @param {{ create: boolean }} options
 */
export const insert = (name, stream, { create }) =>
  bindings.insertArrowFromIPCStream(connection, stream, { name, create });

/** @param {string} name */
export const quote = (name) => `"${name.replaceAll('"', '""')}"`;
