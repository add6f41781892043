import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { example, runJob } from "./support/harness.mjs";

const daemon = await startDaemon();
const { execute, valueOf } = daemon.profile("data");

const QUERY = `require("duckdb").query(data.sql, data.tables)`;
const query = (sql, tables) => valueOf(QUERY, { data: { sql, tables } });
const errorOf = async (sql, tables, limits) => (await execute(QUERY, { data: { sql, tables }, limits })).error;
const all = (content) => query("FROM t", { t: content });

test("the example's SQL gives plain rows", () => {
  const { stdout } = runJob(daemon, example("sql.js"), "--profile", "data", "--data", example("sales.csv"));
  deepEqual(JSON.parse(stdout)[0], { region: "North", sales: 2, total: 2190.5, latest: "2025-02-17" });
});

test("lodash, papaparse and dayjs work as their READMEs show", async () => {
  const code = `import _, { chunk } from "lodash";
    import Papa from "papaparse";
    import dayjs from "dayjs";
    import "dayjs/locale/es";
    dayjs.extend(require("dayjs/plugin/advancedFormat.js"));
    [_.sum([1, 2]), chunk([1, 2], 1), require("lodash/fp").map((n) => n * 2)([1]), require("lodash/at")([5], 0),
      _.template("<%= a %>")({ a: 1 }), Papa.parse("a\\n1", { header: true }).data,
      dayjs("2018-05-05").locale("es").format("Q MMMM")]`;
  deepEqual(await valueOf(code), [3, [[1], [2]], [2], [5], "1", [{ a: "1" }], "2 mayo"]);
});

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

test("CSV is read right however it was saved", async () => {
  const rows = [
    { zip: "01234", price: 1234.5, note: 'a,;"b"\nc', day: "2024-01-31" },
    { zip: "98765", price: null, note: "NO", day: null },
  ];
  const commas = 'zip,price,note,day\n01234,1234.5,"a,;""b""\nc",2024-01-31\n98765,,NO,';
  const semicolons = 'zip;price;note;day\r\n01234;1.234,50;"a,;""b""\nc";"2024-01-31"\r\n98765;;NO;\r\n\r\n';
  const utf16 = { $bytes: Buffer.from(`\uFEFF${commas}`, "utf16le").toString("base64") };
  const tabs = commas.replace(/,(?!;)/g, "\t");
  for (const csv of [
    commas,
    `\uFEFF${semicolons}`,
    `sep=;\n${semicolons}`,
    commas.replace("\n", "\r\n"),
    tabs,
    utf16,
  ]) {
    deepEqual(await all(csv), rows);
  }
  deepEqual(await all("id\n12345678901234567891\n1"), [{ id: { $bigint: "12345678901234567891" } }, { id: 1 }]);
});

test("a long exponent makes a number only with its sign, and within range", async () => {
  deepEqual(await all("p,id,vast\n1e-120,7e301,1e+999\n0.5,12,1"), [
    { p: 1e-120, id: "7e301", vast: "1e+999" },
    { p: 0.5, id: "12", vast: "1" },
  ]);
});

test("between semicolons, 1.234 follows the decimal mark of its column or table, or else stays text", async () => {
  for (const [rows, values] of [
    ["18.400;x\n1.234,50;y\n1.234.567;z", [18400, 1234.5, 1234567]],
    ["18.400;x\n0.5;y", [18.4, 0.5]],
    ["18.400;0,5", [18400]],
    ["18.400;0.5", [18.4]],
    ["18.400;x", ["18.400"]],
    ["0.5;x\n0,5;y", ["0.5", "0,5"]],
    ["192.168.100.200;0,5", ["192.168.100.200"]],
  ]) {
    deepEqual(
      (await all(`a;b\n${rows}`)).map(({ a }) => a),
      values,
      rows,
    );
  }
  deepEqual(await all("a,b\n18.400,x"), [{ a: 18.4, b: "x" }]);
});

test("blank rows and the space after each delimiter are no data", async () => {
  deepEqual(await all("id, city\n1, Oslo\n   \n,\n"), [{ id: 1, city: "Oslo" }]);
  deepEqual(await all("id,city\n1, Oslo"), [{ id: 1, city: " Oslo" }]);
});

test("a title above the header is refused, and is not taken for it", async () => {
  for (const t of ["Sales\na;b\n1;2", "Sales\n\na,b\n1,2", "Sales,,\na,b,c\n1,2,3"]) {
    match((await errorOf("FROM t", { t })).message, /"Sales", looks like a title/);
  }
  deepEqual(await all("sep=,\ntags\na;b\nc;d"), [{ tags: "a;b" }, { tags: "c;d" }]);
});

test("code for DuckDB's own packages is told how to query", async () => {
  const { error } = await execute(`import duckdb from "duckdb"; new duckdb.Database(":memory:")`);
  match(error.message, /no Database here. Write: await query/);
});

test("bad tables are refused by name", async () => {
  match((await errorOf("FROM t", { t: "a,b\n1,2\n1,2,3" })).message, /"t": record 3 .* 3 fields, but its header has 2/);
  match((await errorOf("FROM t", { t: 'a,b\n1,"2\n3,4' })).message, /"t": record 2 .*unterminated/);
  match((await errorOf("FROM t", { t: 5 })).message, /"t": it must be an array of rows, or CSV text/);
  match((await errorOf("SELECT ?", [1])).message, /tables by name/);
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

for (const [sql, extension] of [
  ["SELECT json_extract('{}', '$.a')", "DuckDB's json"],
  ["SELECT '{}'::JSON", "DuckDB's json"],
  ["FROM read_parquet('a.parquet')", "DuckDB's parquet"],
  ["SET TimeZone = 'Asia/Tokyo'", "DuckDB's icu"],
  ["SELECT year(TIMESTAMPTZ '2024-01-01')", "DuckDB's icu"],
  ["LOAD spatial", "DuckDB"],
]) {
  test(`${sql} says that it needs an extension, and the database goes on`, async () => {
    const code = `const { query } = require("duckdb"); [await query(data).catch(String), await query("SELECT 1 a")]`;
    const [message, rows] = await valueOf(code, { data: sql });
    match(message, RegExp(`needs .*${extension}.* extension, and extensions cannot be loaded here`));
    deepEqual(rows, [{ a: 1 }]);
  });
}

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

test("SQL over a CSV of 100,000 rows agrees with SQLite", async () => {
  const lines = ["id,region,zip,day,quantity,price"];
  for (let id = 1; id <= 100_000; id++) {
    const mixed = Math.imul(id, 2654435761) >>> 4;
    const day = new Date(Date.UTC(2023, 0, 1 + (mixed % 730))).toISOString().slice(0, 10);
    const region = ["North", "South", "Zürich", "O'Hare", ""][mixed % 5];
    // Quarters add up exactly in any order. The only fractional quantity comes last.
    const quantity = id === 100_000 ? 0.5 : (mixed % 19) - 3;
    lines.push(
      [id, region, String(mixed % 997).padStart(5, "0"), day, quantity, id % 50 ? (mixed % 40_009) / 4 : ""].join(),
    );
  }
  const sqlite = new DatabaseSync(":memory:");
  sqlite.exec("CREATE TABLE sales (id INTEGER, region TEXT, zip TEXT, day TEXT, quantity REAL, price REAL); BEGIN");
  const insert = sqlite.prepare("INSERT INTO sales VALUES (?, ?, ?, ?, ?, ?)");
  for (const line of lines.slice(1)) insert.run(...line.split(",").map((cell) => cell || null));

  const queries = [
    "SELECT count(*) n, count(price) p, count(DISTINCT zip) z, sum(id) i, sum(quantity) q, max(day) d FROM sales",
    "SELECT region, sum(quantity * price) total, avg(price) mean FROM sales GROUP BY 1 ORDER BY 1 NULLS FIRST",
    "SELECT day, count(*) n FROM sales WHERE day >= '2024-06-01' AND zip LIKE '000%' GROUP BY 1 ORDER BY 1",
    "SELECT id, rank() OVER (PARTITION BY zip ORDER BY price DESC NULLS LAST) r FROM sales ORDER BY id LIMIT 500",
    "SELECT a.zip, count(*) n FROM sales a JOIN sales b ON a.id = b.id + 5 AND a.region < b.region GROUP BY 1 ORDER BY 1",
    "SELECT * FROM sales WHERE id % 97 = 90 ORDER BY id",
  ];
  const code = `const { query } = require("duckdb");
    Promise.all(data.queries.map((sql, index) => query(sql, index ? {} : { sales: data.csv })))`;
  const answers = await valueOf(code, { data: { queries, csv: lines.join("\r\n") } });
  for (const [index, sql] of queries.entries()) {
    ok(answers[index].length > 0, sql);
    deepEqual(answers[index], JSON.parse(JSON.stringify(sqlite.prepare(sql).all())), sql);
  }
});
