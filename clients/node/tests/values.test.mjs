import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { daemonFor, PATIENT, startDaemon } from "./support/daemon.mjs";

const daemon = await startDaemon();
const sandbox = daemon.client();
const echo = (data, options) => sandbox.run("data", data, options);

function nested(depth) {
  let value = 1;
  while (depth--) value = { a: value };
  return value;
}

test("bytes and big integers arrive as what they are, and come back", async () => {
  const data = { bytes: Buffer.from([9, 0, 255, 9]).subarray(1, 3), empty: Buffer.alloc(0), big: -(2n ** 80n) };
  assert.deepEqual(await echo(data), data);
  assert.equal(await sandbox.run("d => d[0] instanceof Uint8Array && d[1] === 1n", [data.bytes, 1n]), true);
  assert.equal((await echo(data.bytes)).buffer.byteLength, 2);
});

test("an object that looks like a tag stays an object", async () => {
  const data = [
    { $bytes: "AA==" },
    { $bigint: 2n ** 70n },
    { $literal: { $literal: { $bytes: 1 } } },
    { $bytes: "", b: 1 },
  ];
  assert.deepEqual(await echo(data), data);
  assert.deepEqual(await echo({ $bigint: "1", left: undefined }), { $bigint: "1" });
  assert.deepEqual(await echo(new Map([["$bigint", "1"]])), { $bigint: "1" });
  assert.equal(await sandbox.run("$bytes", null, { globals: { $bytes: "AA==" } }), "AA==");
});

test("a key __proto__ is a key like any other", async () => {
  const value = await echo(Object.fromEntries([["__proto__", Buffer.from("x")]]));
  assert.equal(Object.getPrototypeOf(value), Object.prototype);
  assert.deepEqual(Object.entries(value), [["__proto__", Buffer.from("x")]]);
});

test("what JSON lacks is converted as it is in a script's result", async () => {
  const shared = { a: 1 };
  const { buffer } = Uint8Array.of(1, 2, 3);
  const cases = [
    [new Date(0), "1970-01-01T00:00:00.000Z"],
    [new URL("file:///a"), "file:///a"],
    [new Set([1]), [1]],
    [new Map([["a", 1]]), { a: 1 }],
    [new Map([[1, 2]]), [[1, 2]]],
    [Float32Array.of(0.5), [0.5]],
    [buffer, Buffer.of(1, 2, 3)],
    [new DataView(buffer, 1, 1), Buffer.of(2)],
    [new RangeError("far"), { name: "RangeError", message: "far" }],
    [Object("boxed"), "boxed"],
    [{ a: undefined, b: [undefined] }, { b: [null] }],
    [
      [shared, shared],
      [shared, shared],
    ],
    [
      new (class {
        a = 1;
      })(),
      { a: 1 },
    ],
    [runInNewContext("({ a: new Set([new Uint8Array(1)]), b: {} })"), { a: [Buffer.of(0)], b: {} }],
    ["\ud800\n\u2028", "\ud800\n\u2028"],
  ];
  assert.deepEqual(
    await echo(cases.map(([sent]) => sent)),
    cases.map(([, arrives]) => arrives),
  );
});

test("what cannot be sent is INVALID_DATA, with its path", async () => {
  const cycle = { rows: [] };
  cycle.rows.push({ "all rows": cycle.rows });
  for (const [data, message] of [
    [cycle, 'data.rows[0]["all rows"] cannot be sent: it refers back to data.rows.'],
    [{ f() {} }, "data.f cannot be sent: it is a function; pass functions as tools."],
    [[Symbol()], "data[0] cannot be sent: it is a symbol."],
    [{ mean: NaN }, "data.mean cannot be sent: JSON has no form for NaN."],
    [Float64Array.of(1, -Infinity), "data[1] cannot be sent: JSON has no form for -Infinity."],
    [{ at: new Date("no") }, "data.at cannot be sent: it is an invalid Date."],
    [{ rows: Promise.resolve() }, "data.rows cannot be sent: it is a promise; is an await missing?"],
    [[/x/], "data[0] cannot be sent: JSON has no form for an object of type RegExp."],
    [new WeakMap(), "data cannot be sent: JSON has no form for an object of type WeakMap."],
    [
      {
        get a() {
          throw new Error("gone");
        },
      },
      "data.a cannot be sent: gone.",
    ],
    [nested(100_000), `data${".a".repeat(16)}… cannot be sent: it is nested more than 2000 levels deep.`],
  ]) {
    await assert.rejects(echo(data), { code: "INVALID_DATA", isSystemError: false, message });
  }
  await assert.rejects(echo(1, { globals: { g: [NaN] } }), { code: "INVALID_DATA", message: /^globals\.g\[0\]/ });
});

test("nesting is allowed up to the daemon's limit", async () => {
  assert.equal(JSON.stringify(await echo(nested(1000))), JSON.stringify(nested(1000)));
  await assert.rejects(echo(nested(1001)), { code: "INVALID_DATA", message: /1000 levels/ });
});

test("a value far too large is refused before it is written out", async () => {
  let doubled = "x".repeat(1000);
  for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
  for (const data of [doubled, new Array(2 ** 32 - 1), Buffer.alloc(50 << 20)]) {
    await assert.rejects(echo({ big: data }), { code: "INVALID_DATA", message: /^data\.big.*maxRequestBytes/ });
  }
});

test("a request past the daemon's limit names its largest part, and the connection goes on", async (t) => {
  const small = (await daemonFor(t, { settings: ["input.max_request=4KB"] })).client();
  const long = "x".repeat(1 << 20);
  await assert.rejects(small.run("1", long), { code: "INVALID_DATA", message: /^data .*input\.max_request/ });
  await assert.rejects(small.run(long), { code: "INVALID_CODE" });
  const code = "await tools.long().catch(error => error.message)";
  assert.match(await small.run(code, null, { tools: { long: () => long } }), /input\.max_request/);
});

test("megabytes of bytes and of multi-byte text survive both ways", async () => {
  const data = { text: "aé€😀".repeat(500_000), bytes: randomBytes(6 << 20) };
  const value = await echo(data, { limits: { ...PATIENT, memoryMb: 512, maxResultBytes: 32 << 20 } });
  assert.ok(value.text === data.text && data.bytes.equals(value.bytes));
});

test("data is read once, at the call", async () => {
  let reads = 0;
  const data = {
    rows: [1],
    get count() {
      return ++reads;
    },
  };
  const answer = daemon.client().run("data", data);
  data.rows.push(2);
  assert.deepEqual([await answer, reads], [{ rows: [1], count: 1 }, 1]);
});
