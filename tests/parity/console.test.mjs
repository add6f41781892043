import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode } from "./support/compare.mjs";
import { execute } from "./support/daemon.mjs";

sameAsNode("primitives and format strings are printed as on Node", () => {
  console.log();
  console.log("text", 1, -0, 1n, null, undefined, true, Symbol("s"), NaN);
  console.log(
    "%s|%d|%i|%f|%j|%o|%O|%c|%%|%x",
    "a",
    "4.5",
    4.5,
    "1.5px",
    { a: 1 },
    [1],
    { b: { c: 2 } },
    "css",
    "extra",
  );
  console.log("%s %s %s", { a: { b: { c: 1 } } }, 10n, { toString: () => "own" }, "100%");
  console.log("%d", "only one", "%s");
  console.log("100%% alone");
});

sameAsNode("objects and arrays are laid out as on Node", () => {
  console.log({ a: 1, "b-c": "it's", [Symbol("k")]: [1, [2, [3, [4]]]], d: { e: { f: { g: 1 } } } });
  console.log(Array.from({ length: 120 }, (_, index) => index * index));
  console.log(Array.from({ length: 4 }, (_, id) => ({ id, name: "a rather long name ".repeat(3), tags: ["x"] })));
  console.log(Object.assign(new Array(5), { 1: "b", extra: 1 }), Object.create(null), ["a\nb"], "x".match(/(?<y>x)/));
  console.log(
    {
      get a() {
        return 1;
      },
      set b(value) {},
      href: "not a URL",
    },
    ["漢字", "😀", "é", "a", "b", "c", "d"],
  );
});

sameAsNode("cycles, classes and functions are shown as on Node", () => {
  const cycle = { name: "root", list: [] };
  cycle.list.push(cycle, { cycle });
  class Point {
    x = 1;
    static origin = 0;
  }
  class Point3 extends Point {
    get [Symbol.toStringTag]() {
      return "Tag";
    }
  }
  console.log(cycle, new Point(), new Point3(), Point, Point3, new (class extends Map {})());
  console.log(
    function named() {},
    async () => {},
    function* produce() {},
    Math.max,
    (function* () {})(),
  );
  console.log({ [Symbol.for("nodejs.util.inspect.custom")]: (depth, options, inspect) => `own ${inspect({ depth })}` });
  console.log(
    (function () {
      return arguments;
    })(1, 2),
    new Number(1),
    new String("s"),
    Object(1n),
  );
});

sameAsNode("collections, promises and binary data show their contents", () => {
  const map = new Map([
    ["a", { b: 1 }],
    [{ key: 1 }, new Set([1, "two"])],
  ]);
  console.log(map, map.keys(), map.entries(), new Set([1]).values(), new WeakMap(), new WeakSet());
  const rejected = Promise.reject(3);
  rejected.catch(() => {});
  console.log(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected);
  console.log(new Uint8Array(3), new Float64Array([0.5]), new BigInt64Array(1), new Float16Array(1));
  console.log(new ArrayBuffer(2), new DataView(new ArrayBuffer(1)), new SharedArrayBuffer(1));
  console.log(new Date(0), new Date(NaN), /a/gi, Object.create(Map.prototype), new WeakRef(map));
});

sameAsNode("a proxy is shown without running its traps", () => {
  console.log(
    new Proxy(
      { a: 1 },
      {
        ownKeys() {
          throw new Error("trapped");
        },
      },
    ),
  );
});

sameAsNode("errors are shown with their properties and causes", () => {
  class HttpError extends Error {
    status = 404;
  }
  console.error(new TypeError("plain"));
  console.error(new HttpError("gone"));
  console.error(new Error("outer", { cause: new RangeError("inner") }));
  console.log({ nested: new Error("deep") });
  console.log(new AggregateError([new Error("one")], "all"));
});

sameAsNode("tables are drawn as on Node", () => {
  console.table([{ a: 1, b: "x" }, { a: 22, c: [1, 2, 3, 4] }, 5, { b: { p: 1, q: 2, r: 3 }, 1: { p: 1 } }]);
  console.table({ first: { name: "漢字", n: null }, second: { name: "é" } }, ["name", "missing"]);
  console.table([[1, 2], [3]]);
  console.table(new Map([["k", { v: 1 }]]));
  console.table(new Map([["k", 1]]).entries());
  console.table(new Map([["k", 1]]).keys());
  console.table(new Set(["a", 2]));
  console.table(new Uint8Array(2));
  console.table([]);
  console.table("not a table");
  return attempt(() => console.table([], "a")).code;
});

sameAsNode("groups, counters, assertions and traces work as on Node", () => {
  console.group("outer %d", 1);
  console.info("two\nlines");
  console.groupCollapsed();
  console.warn({ a: 1 });
  console.table([1]);
  for (let level = 0; level < 3; level++) console.groupEnd();
  console.debug("flat");
  console.count();
  console.count("a");
  console.count();
  console.countReset();
  console.count();
  console.assert(true, "unseen");
  console.assert(false);
  console.assert(0, "%s failed", "this", { a: 1 });
  console.assert(0, { a: 1 });
  console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null });
  console.dir("text");
  console.trace("here %d", 1);
  console.clear();
  ["detached"].forEach(console.log);
});

test("console.time reports the time, and warns of a label that it does not know", async () => {
  const { logs } = await execute(() => {
    console.time("t");
    console.timeLog("t", { a: 1 });
    console.timeEnd("t");
    console.timeEnd("t");
  });
  assert.deepEqual(
    logs.map(({ level, message }) => `${level} ${message.replace(/[\d.]+m?s/, "TIME")}`),
    ["log t: TIME { a: 1 }", "log t: TIME", "warn No such label 't' for console.timeEnd()"],
  );
});

test("nothing is formatted once the log is full", async () => {
  const flood = () => {
    let formatted = 0;
    const value = { [Symbol.for("nodejs.util.inspect.custom")]: () => `${++formatted}`.padEnd(100) };
    for (let round = 0; round < 1000; round++) {
      for (const method of ["log", "error", "trace", "group"]) console[method](value);
      console.table([value]);
    }
    return formatted;
  };
  const { value, logsTruncated } = await execute(flood, { limits: { maxLogBytes: 50 } });
  assert.deepEqual({ value, logsTruncated }, { value: 1, logsTruncated: true });
});
