import { deepEqual, equal, match, ok } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { runJob, write } from "./support/harness.mjs";
import { all, daemon, errorOf, outcomeOf, query, valueOf } from "./support/sql.mjs";

const bytes = (content) => ({ $bytes: Buffer.from(content).toString("base64") });
const refusalOf = async (t) => (await errorOf("FROM t", { t }))?.message;
const columnOf = async (t) => (await all(t)).map((row) => Object.values(row)[0]);

async function read(t, sql = "FROM t") {
  const { value, logs, error } = await outcomeOf(sql, { t });
  equal(error, undefined);
  ok(logs.every(({ level }) => level === "warn"));
  return { rows: value, warnings: logs.map(({ message }) => message).join("\n") };
}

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

test("blank rows and the space after each delimiter are no data", async () => {
  deepEqual(await all("id, city\n1, Oslo\n   \n,\n"), [{ id: 1, city: "Oslo" }]);
  deepEqual(await all("id,city\n1, Oslo"), [{ id: 1, city: " Oslo" }]);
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

test("query and sandboxctl read a table alike", async () => {
  for (const [csv, rows] of [
    [
      'item,amount\na,"1,200.50"\nb,860.25\n',
      [
        { item: "a", amount: 1200.5 },
        { item: "b", amount: 860.25 },
      ],
    ],
    [
      '"CITY", "POP"\n"Bath",94\n"Hull, East", "267"\n',
      [
        { CITY: "Bath", POP: 94 },
        { CITY: "Hull, East", POP: 267 },
      ],
    ],
    ["box|kg\na|1,5\n", [{ box: "a", kg: 1.5 }]],
    ["```csv\nid,paid\n1,true\n```\n", [{ id: 1, paid: true }]],
    ["id,name,\n1,Ann,\n", [{ id: 1, name: "Ann" }]],
    ["Sales\n\nid;sum\n1;1.234,50\n", [{ id: 1, sum: 1234.5 }]],
    [Buffer.from("name,n\nCaf\xe9,1\n", "latin1"), [{ name: "Café", n: 1 }]],
    [Buffer.from("name,n\nGyőr,1\n", "utf16le"), [{ name: "Győr", n: 1 }]],
  ]) {
    deepEqual(await all(bytes(csv)), rows);
    deepEqual(JSON.parse(runJob(daemon, "-e", "data", "--data", write("t.csv", csv)).stdout), rows);
  }
});

test("an ambiguous table is refused with the option that settles it", async () => {
  for (const [data, refusal, options, values] of [
    ['n\n"6,718"\n776', /line 2: "6,718" .* give { decimal: "point" } or/, { decimal: "point" }, [6718, 776]],
    ["10,20\n30,40", /"10" looks like data.* { header: false }/, { header: false }, [10, 30]],
    ["a,b\n1,2\n3", /line 3: the row has 1 cell.* { shortRows: "pad" }/, { shortRows: "pad" }, [1, 3]],
    ["Sales, Q1\n\nname,sum\nAnn,1", /or line 3 could be the header; give { headerLine }/, { headerLine: 3 }, ["Ann"]],
    ["a;b,c\nx;y,z", /give { delimiter }/, { delimiter: ";" }, ["x"]],
    ["due\n01/02/2024", /"01\/02\/2024" .* { dateOrder: "dmy" } or/, { dateOrder: "mdy" }, ["2024-01-02"]],
    ["due\n01/02/2024", /its day or its month first/, { textColumns: ["due"] }, ["01/02/2024"]],
  ]) {
    match(await refusalOf(data), refusal);
    deepEqual(await columnOf({ data, ...options }), values);
  }
});

test("bad tables and options are refused by name", async () => {
  for (const [t, refusal] of [
    ["a,b\n1,2\n1,2,3", /"t": line 3: the row has 3 cells, but line 1 has 2/],
    ['a,b\n1,"2\n3,4', /"t": line 2: the quotation mark [^]* is never closed/],
    [5, /"t": it must be an array of rows/],
    ["sales.csv", /give { file: "sales.csv" }/],
    [{ data: "a\n1", delim: ";" }, /csv has no option "delim"/],
    [{ data: "a\n1", decimal: "," }, /{ decimal }: "," is not one of point, comma/],
    [{ data: bytes("a\n1"), encoding: "klingon" }, /"klingon" is not a known encoding/],
    ['{"a":1}\n{"a":2}\n{"a":', /line 3 is not JSON/],
    [bytes("PK\x03\x04 and no more"), /cannot be read as an xlsx workbook/],
    [bytes("PAR1\x15 and no more"), /No magic bytes/],
    [bytes(gzipSync("a\n1").subarray(0, 15)), /unexpected end of file/],
  ]) {
    match(await refusalOf(t), refusal);
  }
});

test("dates are dates, however they are written", async () => {
  for (const days of [
    "28/01/2024\n03/11/2024",
    "1/28/2024\n11/3/2024",
    "28.01.2024\n3.11.2024",
    "2024/01/28\n2024/11/03",
    "28-Jan-2024\n3 November 2024",
    '"Jan 28, 2024"\n"Nov 3, 2024"',
    "1/28/24\n11/3/24",
  ]) {
    deepEqual(await columnOf(`day\n${days}`), ["2024-01-28", "2024-11-03"], days);
  }
  deepEqual(await columnOf("a,b\n01/02/2024,01/13/2024"), ["2024-01-02"]);
  deepEqual(await columnOf("at\n1/28/2024 12:05 AM\n1/28/2024"), [
    "2024-01-28T00:05:00.000Z",
    "2024-01-28T00:00:00.000Z",
  ]);
  for (const text of ["1.2.24", "12-01-24", "31/02/2024", "2024-01-28 10:00:00.123456789"]) {
    deepEqual(await columnOf(`v\n${text}`), [text]);
  }
});

test("each guess, and each column that is nearly of another type, is a warning", async () => {
  for (const [t, warning] of [
    ["n\n1\n2\n#DIV/0!", /^Table "t": line 4: "#DIV\/0!" in column "n" is not a plain number/],
    [`n\n${"1\n".repeat(50)}007`, /line 52: "007" in column "n" is not a plain number/],
    ["d\n2024-01-28\n2024-01-29\nsoon", /"soon" in column "d" is not a date/],
    ["d\n28/01/2024\n01/28/2024", /in another order, so the column stays text/],
    ["n\n1\nN/A", /"N\/A" in column "n" is read as null/],
    ["a,b\nx,1\nTotal,1", /looks like totals, and is kept; { lastLine: 2 }/],
    [{ data: "a,b\nx,1\ny\nz", shortRows: "skip" }, /line 3: skipped this short row, and 1 more/],
    [bytes(Buffer.from("a\nCaf\xe9", "latin1")), /read as Windows-1252; if "Café" looks wrong/],
    [[{ due: "28/01/2024" }], /"28\/01\/2024" in column "due" is text, so the column sorts as text/],
    [[{ n: 9 }, { n: 10 }, { n: "n/a" }], /"n\/a" in column "n" is text.*try_cast/],
    ['{"n":"9.5"}\n{"n":"10"}', /"9.5" in column "n" is text/],
  ]) {
    match((await read(t)).warnings, warning);
  }
  equal((await read("zip,n,day\n01234,1.5,2024-01-28\n98765,2,2024-01-29")).warnings, "");
});

test("a late cell changes the type of its whole column", async () => {
  for (const [usual, late, first, last] of [
    ["7", "0.5", 7, 0.5],
    ["7", "x", "7", "x"],
    ["7", "12345678901234567890", 7, { $bigint: "12345678901234567890" }],
    ["1.234", "1.234,5", 1234, 1234.5],
    ["01/02/2024", "01/13/2024", "2024-01-02", "2024-01-13"],
    ["", "true", null, true],
  ]) {
    const t = `k;v\n${`a;${usual}\n`.repeat(3000)}b;${late}`;
    deepEqual(await query("SELECT v, count(*) n FROM t GROUP BY v, k ORDER BY k", { t }), [
      { v: first, n: 3000 },
      { v: last, n: 1 },
    ]);
  }
});

test("a table that is refused leaves the old one", async () => {
  const code = `const { query } = require("duckdb");
    await query("FROM t", { t: [{ a: 1 }] });
    [await query("FROM t", { t: data }).catch(() => "refused"), await query("FROM t")]`;
  for (const data of [`a,b\n${"1,2\n".repeat(5000)}1`, 'a\n"1,234"']) {
    deepEqual(await valueOf(code, { data }), ["refused", [{ a: 1 }]]);
  }
});

test("JSON, JSON Lines and gzipped files are tables, as bytes or as files", async () => {
  const rows = [
    { id: { $bigint: "9007199254740993" }, tags: ["a"] },
    { id: 2, tags: null },
  ];
  const lines = '{"id":9007199254740993,"tags":["a"]}\r\n\r\n{"id":2}\r\n';
  for (const t of [lines, bytes(gzipSync(lines)), `[${lines.replace("\r\n", ",")}]`]) deepEqual(await all(t), rows);

  const files = { "a.csv.gz": bytes(gzipSync("n\n1\n")), "b.jsonl": '{"n":2}' };
  const tables = { a: { file: "a.csv.gz" }, b: { file: "b.jsonl" } };
  deepEqual(await query("SELECT a.n + b.n n FROM a, b", tables, [], { files }), [{ n: 3 }]);
  match((await outcomeOf("FROM t", { t: { file: "c.csv" } }, [], { files })).error.message, /"t": ENOENT.*c\.csv/);
});

// DuckDB wrote it, with Zstandard, from the values below.
test("Parquet keeps its types", async () => {
  const parquet = bytes(readFileSync(new URL("support/orders.parquet", import.meta.url)));
  const rows = [
    { id: 1, price: "12345678901234567890.12", day: "2024-01-28", tags: ["a", "é"] },
    { id: 2, price: null, day: "2024-11-03", tags: [] },
  ];
  deepEqual(await all(parquet), rows);
  deepEqual(await query("FROM t", { t: { file: "o.parquet" } }, [], { files: { "o.parquet": parquet } }), rows);
});

test("a workbook's sheet is read as its CSV would be", async () => {
  const code = `const { query } = require("duckdb");
    const book = new (require("exceljs").Workbook)();
    const sheet = book.addWorksheet("Q1");
    sheet.addRows([["Sales"], [], ["item", "zip", "day", "sum", "paid"],
      ['two\\n"lines"', 1234, new Date("2024-01-28"), { formula: "1-1", result: 0 }, true],
      [{ richText: [{ text: "=" }, { text: "b" }] }, 98765, null, 1.234, false],
      ["Total", null, null, { formula: "SUM(D4:D5)" }]]);
    sheet.mergeCells("A1:E1");
    sheet.getColumn(2).numFmt = "00000";
    book.addWorksheet("Q2").addRows([["n"], [2]]);
    const data = await book.xlsx.writeBuffer();
    Promise.all([query("FROM t", { t: { data, lastLine: 5 } }), query("SELECT count(*) n FROM t"), query("FROM q2", { q2: data }),
      query("FROM t", { t: { data, sheet: "Q3" } }).catch(String)])`;
  const { value, logs, error } = await daemon.profile("data").execute(code);
  equal(error, undefined);
  deepEqual(value.slice(0, 3), [
    [
      { item: 'two\n"lines"', zip: "01234", day: "2024-01-28", sum: 0, paid: true },
      { item: "=b", zip: "98765", day: null, sum: 1.234, paid: false },
    ],
    [{ n: 2 }],
    [{ n: 2 }],
  ]);
  match(value[3], /no sheet "Q3". It has "Q1", "Q2"/);
  match(
    logs.map(({ message }) => message).join(),
    /first of the sheets.*D6 has no saved result.*line 3: took this line/,
  );
});

// openpyxl wrote it.
test("a workbook's chart, table and comment do not keep its cells from being read", async () => {
  const book = bytes(readFileSync(new URL("support/charted.xlsx", import.meta.url)));
  deepEqual(await query("SELECT item, day, t.at, t.t AS time, n FROM t", { t: book }), [
    { item: "é", day: "2024-01-28", at: "2024-01-28T13:05:07.000Z", time: "09:05:00", n: 0.3 },
    { item: "b", day: "2024-11-03", at: "2024-11-03T00:00:00.000Z", time: "00:00:00", n: 1e-7 },
  ]);
});

test("a workbook's elapsed time keeps its whole days", async () => {
  const code = `const book = new (require("exceljs").Workbook)();
    book.properties.date1904 = data;
    const sheet = book.addWorksheet("t");
    sheet.addRows([["worked"], [0.25], [1.5], [{ formula: "A3+1", result: 2.5 }]]);
    sheet.getColumn(1).numFmt = "[h]:mm";
    require("duckdb").query("SELECT list(worked) v, sum(epoch(worked::INTERVAL)) / 3600 AS hours FROM t",
      { t: await book.xlsx.writeBuffer() })`;
  for (const data of [false, true]) {
    deepEqual(await valueOf(code, { data }), [{ v: ["06:00:00", "36:00:00", "60:00:00"], hours: 102 }]);
  }
});
