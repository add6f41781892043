// What V8 itself brings must also work in a forked, confined worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode } from "./support/compare.mjs";
import { execute, valueOf } from "./support/daemon.mjs";

sameAsNode("Intl knows every locale, time zone and calendar", () => {
  const date = new Date("2024-07-01T12:34:56Z");
  const locales = ["de-DE", "ja-JP", "ar-EG", "hi-IN", "th-TH", "sw-KE", "pt-BR", undefined];
  return [
    locales.map((locale) => [
      date.toLocaleString(locale, { dateStyle: "full", timeStyle: "full", timeZone: "Asia/Kathmandu" }),
      (1234567.891).toLocaleString(locale, { style: "currency", currency: "EUR" }),
      new Intl.RelativeTimeFormat(locale).format(-3, "day"),
      new Intl.ListFormat(locale).format(["a", "b", "c"]),
      new Intl.PluralRules(locale).select(2),
      new Intl.DisplayNames(locale, { type: "region" }).of("CH"),
      new Intl.DurationFormat(locale).format({ hours: 1, minutes: 2 }),
    ]),
    Intl.supportedValuesOf("timeZone").map((timeZone) => date.toLocaleTimeString("en-GB", { timeZone })),
    Intl.supportedValuesOf("calendar").map((calendar) => date.toLocaleDateString("en", { calendar })),
    ["z", "ä", "a"].sort(new Intl.Collator("sv").compare),
    [...new Intl.Segmenter("ja", { granularity: "word" }).segment("今日は晴れですสวัสดีครับ")].map(
      ({ segment }) => segment,
    ),
    ["I".toLocaleLowerCase("tr"), "é".normalize("NFD"), /\p{Script=Greek}\p{RGI_Emoji}/v.test("α😀"), `${date}`],
    new Intl.DateTimeFormat().resolvedOptions(),
  ];
});

sameAsNode("WebAssembly compiles, traps, grows and tiers up", async () => {
  const section = (id, ...items) => [id, items.flat().length + 1, items.length, ...items.flat()];
  const body = (...code) => [code.length + 2, 0, ...code, 0x0b];
  const bytes = Uint8Array.from([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(1, [0x60, 1, 0x7f, 1, 0x7f]),
    ...section(3, [0], [0], [0], [0]),
    ...section(5, [1, 1, 4]),
    ...section(7, ...[..."ldgr"].map((name, index) => [1, name.charCodeAt(0), 0, index])),
    // Load from an address; divide 100; grow the memory; recurse for ever.
    ...section(
      10,
      body(0x20, 0, 0x28, 2, 0),
      body(0x41, 0xe4, 0, 0x20, 0, 0x6d),
      body(0x20, 0, 0x40, 0),
      body(0x20, 0, 0x10, 3),
    ),
  ]);
  const { module, instance } = await WebAssembly.instantiate(bytes);
  const { l: load, d: divide, g: grow, r: recurse } = instance.exports;
  let sum = 0;
  for (let round = 1; round < 3_000_000; round++) sum += divide(round) + load(0);
  const shared = new WebAssembly.Memory({ initial: 1, maximum: 3, shared: true });
  return [
    sum,
    [() => load(65_536), () => divide(0), () => recurse(0), () => grow(1), () => load(65_536), () => grow(9)].map(
      attempt,
    ),
    (await WebAssembly.instantiate(await WebAssembly.compile(bytes))).exports.d(5),
    new WebAssembly.Instance(structuredClone(module)).exports.d(4),
    await WebAssembly.promising(divide)(2),
    await WebAssembly.compile(bytes.slice(0, 20)).catch((error) => error.name),
    [shared.grow(1), shared.buffer.byteLength, Atomics.add(new Int32Array(shared.buffer), 20_000, 1)],
  ];
});

sameAsNode("Atomics wait, time out and are notified", async () => {
  const cell = new Int32Array(new SharedArrayBuffer(4));
  const waiting = Atomics.waitAsync(cell, 0, 0);
  setTimeout(() => Atomics.notify(cell, 0));
  return [await waiting.value, Atomics.wait(cell, 0, 0, 2), Atomics.wait(cell, 0, 1), Atomics.waitAsync(cell, 0, 0, 0)];
});

test("an asynchronous wait keeps the job alive for as long as it can end", async () => {
  const wait = (timeout) => Atomics.waitAsync(new Int32Array(new SharedArrayBuffer(4)), 0, 0, timeout).value;
  assert.equal(await valueOf(wait, { data: 20.5 }), "timed-out");
  assert.equal((await execute(wait)).error.code, "RUNTIME");
});

test("weak references are cleared, and finalizers run", async () => {
  const collect = async () => {
    let held;
    const registry = new FinalizationRegistry((value) => (held = value));
    const reference = new WeakRef({});
    registry.register(reference.deref(), "finalized");
    while (!held) await new Promise((done) => setTimeout(done, 1, new ArrayBuffer(8 << 20)));
    return [held, typeof reference.deref(), typeof registry];
  };
  assert.deepEqual(await valueOf(collect), ["finalized", "undefined", "object"]);
});

sameAsNode("resizable buffers, disposal and iterator helpers work", async () => {
  const buffer = new ArrayBuffer(8, { maxByteLength: 1 << 20 });
  buffer.resize(1 << 19);
  const shared = new SharedArrayBuffer(8, { maxByteLength: 1 << 20 });
  shared.grow(1 << 19);
  const stack = new DisposableStack();
  stack.defer(() => buffer.resize(4));
  stack.dispose();
  return [buffer.byteLength, shared.byteLength, await Array.fromAsync([1, 2].values().map(async (n) => n * 2))];
});

test("no built-in function ends the worker, whatever it is given", async () => {
  const callEverything = () => {
    const seen = new Set([globalThis.Function, Object, Reflect, Atomics.wait, process.exit, globalThis.reportError]);
    const functions = [];
    const visit = (value, holder) => {
      if (Object(value) !== value || seen.has(value)) return;
      seen.add(value);
      if (typeof value === "function") functions.push([value, holder]);
      for (const key of Reflect.ownKeys(value)) visit(Object.getOwnPropertyDescriptor(value, key).value, value);
    };
    visit(globalThis);
    const detached = new Uint8Array(8);
    detached.buffer.transfer();
    for (const [target, holder] of functions) {
      for (const value of [undefined, 1, "2024-01-01", {}, detached]) {
        for (const use of [() => new target(value, 1, 1), () => target.call(Object.create(holder), value, value)]) {
          try {
            Promise.resolve(use()).catch(() => {});
          } catch {
            // Refusing is fine.
          }
        }
      }
    }
    return functions.length;
  };
  assert.ok((await valueOf(callEverything)) > 500);
});
