import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { all, daemon, errorOf, execute, outcomeOf, query, valueOf } from "./support/sql.mjs";

const TYPES = [
  ["9007199254740991", 9007199254740991],
  ["9007199254740993", { $bigint: "9007199254740993" }],
  ["18446744073709551615::UBIGINT", { $bigint: "18446744073709551615" }],
  ["-5::HUGEINT", -5],
  ["(-170141183460469231731687303715884105727)::HUGEINT", { $bigint: "-170141183460469231731687303715884105727" }],
  ["'340282366920938463463374607431768211455'::UHUGEINT", { $bigint: "340282366920938463463374607431768211455" }],
  ["-0.05::DECIMAL(4, 2)", -0.05],
  ["1234.50::DECIMAL(38, 10)", 1234.5],
  ["12345678901234567890.12", "12345678901234567890.12"],
  ["0.1::FLOAT", 0.1],
  ["true", true],
  ["'é😀'", "é😀"],
  ["DATE '1969-12-31'", "1969-12-31"],
  ["DATE '0001-02-03'", "0001-02-03"],
  ["DATE 'infinity'", "infinity"],
  ["TIMESTAMP '1969-12-31 23:59:59.000001'", "1969-12-31T23:59:59.000001Z"],
  ["TIMESTAMP_S '2024-02-29 10:00:00'", "2024-02-29T10:00:00.000Z"],
  ["TIMESTAMP_NS '2024-02-29 10:00:00.123456789'", "2024-02-29T10:00:00.123456789Z"],
  ["TIMESTAMPTZ '2024-01-01 02:00:00+02'", "2024-01-01T00:00:00.000Z"],
  ["to_timestamp(86400)::DATE", "1970-01-02"],
  ["TIME '09:05:00.25'", "09:05:00.250"],
  ["INTERVAL '14 months 3 days 2 seconds'", { months: 14, days: 3, micros: 2e6 }],
  ["[[1.5, NULL], [], NULL]", [[1.5, null], [], null]],
  ["[1, 2]::INT[2]", [1, 2]],
  ["{ a: DATE '2024-01-01', b: [true] }", { a: "2024-01-01", b: [true] }],
  ["MAP { 'a': 1 }", { a: 1 }],
  ["MAP { 1: 'a' }", [[1, "a"]]],
  ["'\\x00\\xFF'::BLOB", { $bytes: "AP8=" }],
  ["'00112233-4455-6677-8899-aabbccddeeff'::UUID", "00112233-4455-6677-8899-aabbccddeeff"],
  ["'b'::ENUM('a', 'b')", "b"],
  ["union_value(n := 2)", 2],
  ["'00101'::BIT", "00101"],
  ["NULL", null],
  ["(-128)::TINYINT", -128],
  ["4294967295::UINTEGER", 4294967295],
  ["'-123456789012345678901234567890123456789012'::BIGNUM", { $bigint: "-123456789012345678901234567890123456789012" }],
  ["255::BIGNUM", 255],
  ["TIMETZ '09:05:00-03:30'", "09:05:00-03:30"],
  ["'09:05:00.123456789'::TIME_NS", "09:05:00.123456789"],
  ["'{\"a\": [1]}'::JSON -> 'a'", "[1]"],
];

for (const [sql, value] of TYPES) {
  test(`${sql} comes out right, around a null`, async () => {
    const rows = await query(`SELECT unnest([${sql}, NULL, ${sql}]) AS v`);
    deepEqual(rows, [{ v: value }, { v: null }, { v: value }]);
  });
}

test("values stay right across many batches", async () => {
  const rows = await query(
    "SELECT range % 3 = 0 b, [range % 5 = 0] l, to_days(range::INT) i, range * 0.01 d FROM range(5000)",
  );
  const row = (_, n) => ({ b: n % 3 === 0, l: [n % 5 === 0], i: { months: 0, days: n, micros: 0 }, d: n / 100 });
  deepEqual(rows, Array.from({ length: 5000 }, row));
});

test("columns with the same name are all kept", async () => {
  deepEqual(await query("SELECT 1 a, 2 a, 3 a_1"), [{ a: 1, a_2: 2, a_1: 3 }]);
});

test("rows come back as they went in", async () => {
  const row = { n: 1, x: 0.5, s: "é\0'", e: "", b: false, d: "2024-02-29", t: "2024-02-29T10:00:00.000001Z" };
  const rich = { big: { $bigint: "-99999999999999999999" }, raw: { $bytes: "AP8=" }, o: { l: [{ k: 1 }] }, none: [] };
  const rows = [{ ...row, ...rich }];
  deepEqual(await all(rows), rows);
});

test("missing keys are null, and mixed values are text, however late they come", async () => {
  const rows = [...Array(9000).fill({ a: 1, n: 1 }), { a: { x: 1 }, n: 1.5, late: true }];
  const found = await all(rows);
  deepEqual(
    [found.length, found[0], found[9000]],
    [9001, { a: "1", n: 1, late: null }, { a: '{"x":1}', n: 1.5, late: true }],
  );
});

test("Dates, undefined and lists of plain values are read", async () => {
  const code = `require("duckdb").query("SELECT year(t.at) y, u, value FROM t, v", { t: [{ at: new Date(0), u: undefined }], v: [7] })`;
  deepEqual(await valueOf(code), [{ y: 1970, u: null, value: 7 }]);
});

test("no rows, or only nulls, pass for any type", async () => {
  const sql = "SELECT count(*) n, sum(t.amount) total, max(lower(region)) r FROM t WHERE region = 'North'";
  for (const t of [[], [{ amount: null, region: null }], "amount,region\n"]) {
    deepEqual(await query(sql, { t }), [{ n: 0, total: null, r: null }]);
  }
});

test("a join with an empty array keeps the other side", async () => {
  deepEqual(await query("FROM a LEFT JOIN b USING (id)", { a: [{ id: 1 }], b: [] }), [{ id: 1 }]);
});

test("odd names stay names", async () => {
  const rows = JSON.parse('[{"a\\"; DROP": 1, "__proto__": 2, "select": 3, "Id": 4, "id": 5, "": 6}]');
  const found = await query(`FROM "my ""é"".x; --"`, { 'my "é".x; --': rows });
  equal(JSON.stringify(found), '[{"a\\"; DROP":1,"__proto__":2,"select":3,"Id":4,"id_1":5,"column5":6}]');
});

test("code for DuckDB's own packages is told how to query", async () => {
  const { error } = await execute(`import duckdb from "duckdb"; new duckdb.Database(":memory:")`);
  match(error.message, /no Database here. Write: await query/);
});

test("SQL errors say what is wrong, and where the call was", async () => {
  const tables = { sales: [{ amount: 1 }] };
  const { code, message, line } = await errorOf("SELECT amont FROM sales", tables);
  deepEqual([code, line], ["RUNTIME", 1]);
  match(message, /"amont" not found[^]*"amount"/);
  match((await errorOf("FROM orders", tables)).message, /orders does not exist.* The tables are sales\./);
  match((await errorOf("SELEC 1")).message, /syntax error at or near "SELEC"/);
  match((await errorOf("FROM 'sales.csv'")).message, /Pass data as a table/);
});

test("tables last for the job, and no longer", async () => {
  const code = `const { query } = require("duckdb");
    const before = await query("SHOW TABLES");
    await query("CREATE TABLE u AS FROM t", { t: [{ a: 1 }] });
    [before, await query("SELECT u.a, t.b FROM u, t", { t: [{ b: 2 }] })]`;
  for (let job = 0; job < 2; job++) deepEqual(await valueOf(code), [[], [{ a: 1, b: 2 }]]);
});

test("a session keeps its tables until they are reset", async () => {
  const { session } = await daemon.call("session.open", { profile: "data" });
  await valueOf(`const { query, reset } = require("duckdb"); query("SELECT 1", { t: [{ a: 1 }] })`, { session });
  deepEqual(await valueOf(`query("FROM t")`, { session }), [{ a: 1 }]);
  deepEqual(await valueOf(`await reset(); query("SHOW TABLES")`, { session }), []);
});

test("random numbers, ids and the time are each job's own", async () => {
  const code = `const [row] = await require("duckdb").query(\`SELECT random() r, uuid() u, current_timestamp t,
      current_date - 1 < now() - INTERVAL 1 MINUTE AS d, (SELECT list(range) FROM range(1000) USING SAMPLE 9) s\`);
    ({ ...row, s: row.s.join(), l: require("lodash").random(1, true) })`;
  const before = Date.now();
  const [first, second] = [await valueOf(code), await valueOf(code)];
  for (const key of ["r", "u", "s", "l"]) notEqual(first[key], second[key], key);
  ok(first.d && Date.parse(first.t) >= before && Date.parse(first.t) <= Date.now());
});

test("a job is charged for what DuckDB adds, and not for DuckDB", async () => {
  const sql = (rows) => `CREATE TABLE t AS SELECT range a, random() b FROM range(${rows}); SELECT count(*) FROM t`;
  equal(await errorOf(sql(1e4), {}, { memoryMb: 16 }), undefined);
  equal((await errorOf(sql(1e7), {}, { memoryMb: 16 })).code, "MEMORY");
  equal(await errorOf(sql(1e7), {}, { memoryMb: 512 }), undefined);
  equal((await errorOf("SELECT range, range::TEXT FROM range(20000000)", {}, { memoryMb: 64 })).code, "MEMORY");
  equal((await errorOf("SELECT len(repeat('x', 500000000))", {}, { memoryMb: 64 })).code, "MEMORY");
});

test("values are bound, and text among them stays text", async () => {
  const t = [
    { name: "x' OR '1'='1", day: "2024-01-02", at: "2024-01-02T10:00:00Z" },
    { name: "y", day: "2024-03-04", at: "2024-03-04T10:00:00Z" },
  ];
  deepEqual(await query("SELECT day FROM t WHERE name = ?", { t }, [t[0].name]), [{ day: "2024-01-02" }]);
  deepEqual(await query("SELECT name FROM t WHERE day > $1 AND t.at > $1", { t }, ["2024-02-01"]), [{ name: "y" }]);
  deepEqual(await query("SELECT count(*) n FROM t WHERE name IN ? OR name IN ?", { t }, [["y", "z"], []]), [{ n: 1 }]);
  deepEqual(await query("CREATE TABLE u AS SELECT ? a; SELECT round(a, ?) a FROM u", [1.26, 1]), [{ a: 1.3 }]);

  const values = [null, true, -7, 2 ** 40, 0.1, { $bigint: "-99999999999999999999" }, "é\0", { $bytes: "AP8=" }];
  values.push([1, 2 ** 40, null], { a: [0.5], b: "c" });
  const [row] = await query(`SELECT ${values.map((_, at) => `? v${at}`)}`, values);
  deepEqual(Object.values(row), values);
  deepEqual(await valueOf(`require("duckdb").query("SELECT epoch(?) s", [new Date(5000)])`), [{ s: 5 }]);

  match((await errorOf("SELECT ?, ?", [1])).message, /has 2 parameters, but got 1 value\./);
  match((await errorOf("SELECT 1", [1])).message, /has 0 parameters, but got 1 value\./);
});

test("the rows are the last statement's, even where DuckDB rewrites it as several", async () => {
  deepEqual(await query("SELECT 1 a; SELECT 2 b;"), [{ b: 2 }]);
  deepEqual(await query("SELECT 1 a; SET VARIABLE v = 1"), []);
  deepEqual(await query("-- nothing"), []);
  const t = "k,c,n\na,x,1\na,y,2\na,y,3";
  deepEqual(await query("PIVOT t ON c USING sum(n)", { t }), [{ k: "a", x: 1, y: 5 }]);
});

test("JSON functions work", async () => {
  const sql = "SELECT meta ->> 'plan' p, json_array_length(meta, 'tags') n, to_json({ a: 1 }) j FROM t";
  deepEqual(await query(sql, { t: [{ meta: '{"plan": "pro", "tags": [1, 2]}' }] }), [{ p: "pro", n: 2, j: '{"a":1}' }]);
});

test("a timestamp with an offset equals its own literal, and the same instant elsewhere", async () => {
  const sql = "SELECT ts = '2024-03-10T01:30:00+02:00' a, ts = '2024-03-09 18:30:00-05' b, ts FROM t";
  for (const t of [[{ ts: "2024-03-10T01:30:00+02:00" }], "ts\n2024-03-10 01:30:00+0200"]) {
    deepEqual(await query(sql, { t }), [{ a: true, b: true, ts: "2024-03-09T23:30:00.000Z" }]);
  }
});

test("the job's time zone applies, to that job alone", async () => {
  const times = ["2024-07-01T23:30:00Z", "2024-07-01T23:30:00"];
  const sql = "SELECT ts::DATE AS day, hour(ts) h, hour(ts AT TIME ZONE 'Asia/Tokyo') tokyo FROM t";
  const rowsIn = (timeZone, t) => query(sql, { t }, [], { timeZone, isolation: "tenant", tenant: "zones" });
  for (const t of [times.map((ts) => ({ ts })), ["ts", ...times].join("\n")]) {
    deepEqual(await rowsIn("Europe/Berlin", t), [
      { day: "2024-07-02", h: 1, tokyo: 8 },
      { day: "2024-07-01", h: 23, tokyo: 6 },
    ]);
    deepEqual(await rowsIn(undefined, t), Array(2).fill({ day: "2024-07-01", h: 23, tokyo: 8 }));
  }
  const code = `const { query, reset } = require("duckdb"); await reset();
    query("SELECT year(t) y, hour(t) h FROM (SELECT to_timestamp(0) t)")`;
  const { value } = await daemon.call("execute", { code, profile: "data", timeZone: "Asia/Bangkok", locale: "th-TH" });
  deepEqual(value, [{ y: 1970, h: 7 }]);
});

test("a month is a date, and an instant has a time of day", async () => {
  const t = [{ d: "2024-02-03", ts: "1969-12-31T23:30:00.5Z" }, {}];
  const sql = `SELECT date_trunc('month', d) a, date_trunc(?, ts) b, date_trunc('hour', ts) c, ts::TIME e, d::DATE,
    date_trunc('year', INTERVAL 14 MONTH).year() f, date_trunc('week', max(d)) g FROM t GROUP BY d, ts ORDER BY d`;
  const [row, empty] = await query(sql, { t }, ["year"], { timeZone: "Asia/Kolkata" });
  const hour = "1969-12-31T23:30:00.000Z";
  const cast = { "CAST(d AS DATE)": "2024-02-03" };
  deepEqual(row, { a: "2024-02-01", b: "1970-01-01", c: hour, e: "05:00:00.500", ...cast, f: 1, g: "2024-01-29" });
  equal(empty.e, null);
  deepEqual(await query("SET TimeZone = 'Etc/GMT+1'; SELECT to_timestamp(0)::TIME v"), [{ v: "23:00:00" }]);
  const parts = [{ p: "month" }, { p: "hour" }];
  deepEqual(await query("SELECT date_trunc(p, TIMESTAMP '2024-02-03 04:05:06') v FROM parts", { parts }), [
    { v: "2024-02-01T00:00:00.000Z" },
    { v: "2024-02-03T04:00:00.000Z" },
  ]);
});

test("SQL that wants a file, an extension or a thread ends in an error or does without", async () => {
  const code = `const { query } = require("duckdb"), answers = [];
    for (const sql of data) answers.push(await query(sql).then(() => "done", String));
    [answers, await query("SELECT sum(range) n FROM range(300000)")]`;
  const cases = [
    ["FROM 'sales.csv'", /cannot reach files/],
    ["FROM glob('*')", /cannot reach files/],
    ["COPY (SELECT 1) TO 'out.csv'", /cannot reach files/],
    ["COPY (SELECT 1) TO '/lent/out.csv'", /Permission denied/],
    ["EXPORT DATABASE '/lent/out'", /Permission denied/],
    ["ATTACH 'other.db'", /cannot reach files/],
    ["LOAD spatial", /extensions cannot be loaded here/],
    ["SELECT st_area(NULL)", /needs DuckDB's spatial extension/],
    ["SET enable_external_access = true", /Cannot/],
    ["FROM rows_being_loaded()", /no table is being loaded/],
    ["SET threads = 4", /done/],
    ["PRAGMA enable_progress_bar; SET progress_bar_time = 0", /done/],
    ["SELECT sleep_ms(1)", /done/],
  ];
  const [answers, rows] = await valueOf(code, { data: cases.map(([sql]) => sql) });
  for (const [at, [sql, expected]] of cases.entries()) match(answers[at], expected, `${sql}: ${answers[at]}`);
  deepEqual(rows, [{ n: 44999850000 }]);
});

test("a query that overflows the stack is the script's error", async () => {
  const sql = "SELECT length(json_structure(repeat('[', 100000) || repeat(']', 100000)))";
  for (const params of [{}, { isolation: "tenant", tenant: "deep" }]) {
    const { error } = await outcomeOf(sql, {}, [], params);
    equal(error.code, "RUNTIME");
    match(error.message, /run out of stack/);
    deepEqual(await query("SELECT 1 n", {}, [], params), [{ n: 1 }]);
  }
});

test("a long query ends on time", async () => {
  const { code } = await errorOf(
    "SELECT count(*) FROM range(1e15::BIGINT) WHERE hash(range) = 1",
    {},
    { timeoutMs: 200 },
  );
  equal(code, "TIMEOUT");
});

test("tables and buffers share memoryMb, and a session outlives a query that does not fit", async () => {
  const limits = { memoryMb: 64 };
  const fill = `require("duckdb").query("CREATE TABLE t AS SELECT random() FROM range(4.5e6::INT)")`;
  ok((await execute(fill, { limits })).ok);
  equal((await execute(`globalThis.kept = new Uint8Array(55e6); ${fill}`, { limits })).error?.code, "MEMORY");

  const { session } = await daemon.call("session.open", { profile: "data", limits });
  const caught = await valueOf(`${fill.replace("4.5e6", "1e8")}.catch(String)`, { session });
  match(caught, /DuckDB is out of memory/);
  deepEqual(await valueOf(fill, { session }), [{ Count: 4.5e6 }]);
});

test("a rewound worker has no table or setting of the job before", async () => {
  const sql = `CREATE TABLE u AS FROM range(50000); SET GLOBAL default_order = 'DESC'; SELECT count(*) n, uuid() id FROM u`;
  const params = { isolation: "tenant", tenant: "rewound" };
  const ids = new Set();
  let reused = 0;
  for (let jobs = 1; reused < 3; jobs++) {
    const { value, stats } = await outcomeOf(sql, {}, [], params);
    deepEqual([value[0].n, ids.add(value[0].id).size], [50000, jobs]);
    deepEqual(await query("SELECT unnest([2, 1]) n ORDER BY n", {}, [], params), [{ n: 1 }, { n: 2 }]);
    reused += stats.reused;
    ok(jobs < 30, "no worker was reused");
  }
});

test("only the profile that has DuckDB maps it, and has one thread", { skip: process.getuid() !== 0 }, async () => {
  await Promise.all([query("SELECT 1"), daemon.call("execute", { code: "1" })]);
  const children = readdirSync(`/proc/${daemon.pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${daemon.pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );
  const found = new Set();
  for (const pid of children) {
    try {
      const [line, maps, status] = ["cmdline", "maps", "status"].map((name) =>
        readFileSync(`/proc/${pid}/${name}`, "utf8"),
      );
      if (line && maps)
        found.add([line.includes("duckdb"), maps.includes("libduckdb"), /Threads:\s+1\n/.test(status)].join());
    } catch {
      // That worker has ended.
    }
  }
  deepEqual([...found].sort(), ["false,false,true", "true,true,true"]);
});
