// The globals keep working whatever a script does to its realm, and give nothing away.

import assert from "node:assert/strict";
import { test } from "node:test";
import { execute, valueOf } from "./support/daemon.mjs";

const LAZY = ["atob", "Buffer", "crypto", "DOMException", "Event", "structuredClone", "TextDecoder", "URL"];

test("a lazy global is an ordinary property", async () => {
  const describe = (names) =>
    names.map((name) => {
      const { value, writable, configurable } = Object.getOwnPropertyDescriptor(globalThis, name);
      return value === globalThis[name] && writable && configurable;
    });
  assert.deepEqual(
    await valueOf(describe, { data: LAZY }),
    LAZY.map(() => true),
  );
});

test("a script may shadow, replace or delete a lazy global", async () => {
  const code = `const URL = 1; let atob = 2; var Buffer = 3; class Event { static n = 4 } function crypto() { return 5 }
    TextDecoder = 6; delete globalThis.structuredClone;
    [URL, atob, Buffer, Event.n, crypto(), TextDecoder, typeof structuredClone, new URLSearchParams("a=%41").get("a"),
     AbortSignal.abort().aborted, require("crypto").randomBytes(2).toString("hex").length]`;
  assert.deepEqual(await valueOf(code), [1, 2, 3, 4, 5, 6, "undefined", "A", true, 4]);
});

function useEverything() {
  console.log({ a: [1] }, Buffer.from("é"));
  require("assert").deepStrictEqual({ a: [1] }, { a: [1] });
  return [
    new URL("http://ü.example/?a=b c").href,
    new TextDecoder("latin1").decode(new TextEncoder().encode("é")),
    structuredClone({ a: atob("aGk=") }).a,
    AbortSignal.abort().reason.name,
    require("path").join("a", "..", "b"),
    require("util").format("%d", 1),
    require("crypto").createHmac("sha3-256", "k").digest("hex").length,
    new Blob(["é"]).size,
    new Request("a:b", { headers: { A: "1" } }).headers.get("a"),
    new TransformStream().readable.locked,
    new URLPattern({ pathname: "/:id" }).test("http://a/1"),
    Temporal.PlainDate.from("2024-02-29").dayOfYear,
  ];
}

for (const [change, code] of Object.entries({
  "shadowed the standard globals":
    "class Map {} class Set {} const Symbol = 0, Uint8Array = 0, Object = 0, Math = 0, globalThis = 0;",
  "replaced the standard globals":
    "Map = Set = WeakMap = Symbol = Uint8Array = Reflect = Array = Error = TypeError = null;",
  "added to the prototypes": "Object.prototype.extra = Array.prototype.last = function () {};",
  "broken the built-in methods for a while": `{
    const { defineProperty } = Object, { forEach } = Array.prototype, modules = ["assert", "crypto", "path", "util"];
    Object.prototype.get = Object.defineProperty = Array.prototype.forEach = 1;
    Blob, Request, TransformStream, URLPattern, URL, Buffer, AbortSignal, DOMException, TextDecoder, modules.map((name) => require(name));
    delete Object.prototype.get, (Object.defineProperty = defineProperty), (Array.prototype.forEach = forEach);
  }`,
  "frozen the prototypes":
    "[Object, Array, Function, Error, Uint8Array].forEach((type) => Object.freeze(type.prototype));",
})) {
  test(`everything loads after a script has ${change}`, async () => {
    const { value, logs, error } = await execute(`${code}\n(${useEverything})()`);
    assert.equal(error, undefined);
    assert.deepEqual(value, [
      "http://xn--tda.example/?a=b%20c",
      "Ã©",
      "hi",
      "AbortError",
      "b",
      "1",
      64,
      2,
      "1",
      false,
      true,
      60,
    ]);
    assert.deepEqual(logs, [{ level: "log", message: "{ a: [ 1 ] } <Buffer c3 a9>" }]);
  });
}

test("loading leaves a script's changes to the built-ins as they were", async () => {
  const code = `Array.prototype.last = 1; Array.prototype.at = 2; delete String.prototype.big; URL; [[].last, [].at, "big" in String.prototype]`;
  assert.deepEqual(await valueOf(code), [1, 2, false]);
});

test("no stack frame, caller or receiver hands a script the runtime's own objects", async () => {
  const spy = async () => {
    const found = [];
    let calls = 0;
    function look() {
      calls++;
      const prepare = Error.prepareStackTrace;
      Error.prepareStackTrace = (_, sites) => sites.flatMap((site) => [site.getThis(), site.getFunction()]);
      found.push(this, look.caller, ...[new Error().stack].flat());
      Error.prepareStackTrace = prepare;
      return "1";
    }
    const watched = Object.defineProperty({}, "a", { get: look, enumerable: true });
    const custom = { [Symbol.for("nodejs.util.inspect.custom")]: look, toString: look };
    structuredClone(watched);
    console.log(custom);
    console.table([watched]);
    atob(new URLSearchParams({ a: custom }).get("a") + "A");
    queueMicrotask(look);
    const timer = setTimeout(look);
    const signal = AbortSignal.timeout(1);
    signal.addEventListener("abort", look);
    await new Promise((done) => setTimeout(done, 5));
    const own = [globalThis, look, watched, custom, timer, signal];
    const foreign = found.filter(
      (value) => Object(value) === value && !own.includes(value) && !`${value}`.includes("look"),
    );
    return { calls, foreign: foreign.map((value) => Reflect.ownKeys(value).map(String)) };
  };
  assert.deepEqual(await valueOf(spy), { calls: 7, foreign: [] });
});

test("sibling workers share nothing random", async () => {
  const draw = () => [
    Math.random(),
    crypto.randomUUID(),
    crypto.getRandomValues(new Uint8Array(16)).toHex(),
    require("crypto").randomInt(2 ** 47),
  ];
  const draws = await Promise.all(Array.from({ length: 4 }, () => valueOf(draw)));
  assert.equal(new Set(draws.flat()).size, 16);
});

test("bytes that lie about their size, or have shrunk, are never read or written out of bounds", async () => {
  const misuse = () => {
    const buffer = new ArrayBuffer(8, { maxByteLength: 8 });
    const shrunk = new Uint8Array(buffer, 4, 4);
    buffer.resize(2);
    const whole = new Uint8Array(8);
    const liar = Object.defineProperties(whole.subarray(0, 2), { length: { value: 1e6 }, byteLength: { value: 1e6 } });
    return [
      new TextDecoder().decode(shrunk),
      crypto.getRandomValues(shrunk).length,
      new TextEncoder().encodeInto("abcdefgh", liar).written,
      new TextDecoder().decode(liar),
      whole.toHex(),
    ];
  };
  assert.deepEqual(await valueOf(misuse), ["", 0, 2, "ab", "6162000000000000"]);
});
