import assert from "node:assert/strict";
import { test } from "node:test";
import { PATIENT } from "../support/daemon.mjs";
import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";
import { daemon, execute, valueOf } from "./support/daemon.mjs";

/** WinterTC's Minimum Common API, less the handlers of a global object that is an EventTarget. */
const COMMON = `AbortController AbortSignal Blob ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy Crypto
  CryptoKey CustomEvent DecompressionStream DOMException ErrorEvent Event EventTarget File FormData Headers MessageChannel
  MessageEvent MessagePort Performance PromiseRejectionEvent ReadableByteStreamController ReadableStream
  ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request
  Response SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
  TransformStreamDefaultController URL URLPattern URLSearchParams WebAssembly WritableStream
  WritableStreamDefaultController WritableStreamDefaultWriter atob btoa clearInterval clearTimeout console crypto fetch
  navigator performance queueMicrotask reportError self setInterval setTimeout structuredClone`.split(/\s+/);

test("every common global is described, and loads when it is the first that a job reads", async () => {
  const { globals } = await daemon.call("describe");
  for (const name of COMMON) {
    assert.ok(globals.includes(name), name);
    assert.equal(await valueOf(`Object(${name}) === ${name}`), true, name);
  }
});

sameAsNode(
  "each interface has its name, and refuses a receiver of another kind",
  (names) =>
    names.map((name) => {
      const { prototype, length } = globalThis[name];
      const getters = Object.values(Object.getOwnPropertyDescriptors(prototype)).filter(({ get }) => get);
      const isChecked = getters.every(
        ({ get, enumerable }) => enumerable && attempt(() => get.call({}))?.name === "TypeError",
      );
      return [globalThis[name].name, length, Object.prototype.toString.call(prototype), isChecked];
    }),
  {
    data: "Blob Crypto CryptoKey DOMException FormData Headers MessageEvent Request Response SubtleCrypto TextDecoder URL".split(
      " ",
    ),
  },
);

sameAsNode("messages are copied, wait for a listener, and arrive in order", async () => {
  const { port1, port2 } = new MessageChannel();
  const inner = new MessageChannel();
  const [sent, buffer, seen] = [{ n: 1 }, new ArrayBuffer(2), []];
  port1.postMessage(sent);
  sent.n = 2;
  inner.port1.postMessage("held");
  port1.postMessage({ buffer, port: inner.port2 }, [buffer, inner.port2]);
  const refusals = [
    () => port1.postMessage(() => {}),
    () => port1.postMessage(1, [port1]),
    () => port1.postMessage(1, [inner.port2]),
  ];
  await new Promise((done) => setTimeout(done, 2));
  const { data, ports } = await new Promise((done) => {
    port2.on("message", (value) => seen.push([Object.keys(value), value.n]));
    port2.onmessage = (event) =>
      event.ports.length > 0 ? done(event) : seen.push(`${event.type} ${event.target === port2}`);
  });
  const held = await new Promise((done) => data.port.once("message", done));
  const kinds = refusals.map(thrownKind);
  port1.close();
  await new Promise((done) => port2.addEventListener("close", done));
  return [seen, buffer.detached, data.buffer.byteLength, ports[0] === data.port, held, kinds];
});

test("a message keeps a job open, and an idle or closed port does not", async () => {
  const code = `const { port1, port2 } = new MessageChannel();
    port2.onmessage = ({ data }) => console.log(data); port1.postMessage("late"); new MessageChannel().port1.close();`;
  const { value, logs } = await execute(code);
  assert.deepEqual([value, logs], [null, [{ level: "log", message: "late" }]]);
  assert.deepEqual((await execute("new MessageChannel().port1.close(); 1")).logs, []);
});

sameAsNode("performance marks, measures and tells an observer", async () => {
  const observed = new Promise((done) =>
    new PerformanceObserver((list) => done(list.getEntries())).observe({ type: "measure" }),
  );
  performance.mark("a", { startTime: 1, detail: { n: 1 } });
  performance.mark("b", { startTime: 4 });
  console.log(performance.measure("between", "a", "b"));
  performance.clearMarks("b");
  return [
    [await observed, performance.getEntries(), require("perf_hooks").performance === performance],
    [performance.timerify(Math.max)(1, 2), Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 10_000],
    attempt(() => performance.measure("x", "b")),
  ];
});

sameAsNode("URLPattern matches, and names its groups", () => {
  const pattern = new URLPattern({ hostname: "{*.}?example.com", pathname: "/books/:id(\\d+)/:rest*" });
  const { hostname, pathname } = pattern.exec("https://a.example.com/books/12/x/y?q");
  return [
    [hostname, pathname, pattern.test("https://example.com/books/x"), pattern.exec("nothing"), pattern.hasRegExpGroups],
    new URLPattern("/é/:name", "https://example.com").exec("/é/a", "https://example.com").pathname,
    [`${pattern}`, require("url").URLPattern === URLPattern, attempt(() => new URLPattern({ pathname: "(" })).name],
  ];
});

sameAsNode("TextDecoder takes labels as the standard does, and holds back the start of a character", () => {
  const inPieces = (bytes, cut, options) => {
    const decoder = new TextDecoder("utf-8", options);
    const pieces = [bytes.slice(0, cut), bytes.slice(cut)].map((piece) => Uint8Array.from(piece));
    return attempt(() => [
      ...pieces.map((piece) => decoder.decode(piece, { stream: true })),
      decoder.decode(),
      decoder.decode(pieces[0]),
    ]);
  };
  const texts = [
    [0xef, 0xbb, 0xbf, 0x61, 0xef, 0xbb, 0xbf],
    [0xf0, 0x9f, 0x98, 0x80],
    [0xe0, 0x80, 0x61],
    [0xed, 0xa0],
    [0xf4, 0x90],
    [0x61, 0xf0, 0x9f],
    [0xc0, 0xff],
  ];
  return [
    [" UTF8\n", "x-sjis", "unicode-1-1-utf-8", "iso-2022-kr", "\u00a0utf-8"].map(
      (label) => attempt(() => new TextDecoder(label).encoding).code ?? new TextDecoder(label).encoding,
    ),
    texts.flatMap((bytes) =>
      bytes.map((_, cut) => [{}, { fatal: true }, { ignoreBOM: true }].map((options) => inPieces(bytes, cut, options))),
    ),
  ];
});

test("reportError fails the job as an uncaught exception does, unless the script listens", async () => {
  const report = `reportError(new RangeError("reported")); console.log("went on");`;
  const { error, logs } = await execute(report);
  assert.deepEqual([error.name, error.message, error.line, logs.length], ["RangeError", "reported", 1, 1]);
  const handled = await execute(`process.on("uncaughtException", ({ message }) => console.log(message)); ${report}`);
  assert.deepEqual(
    handled.logs.map(({ message }) => message),
    ["went on", "reported"],
  );
});

test("navigator names the sandbox, and self is the global object", async () => {
  const facts = () => [
    navigator.userAgent,
    navigator.hardwareConcurrency,
    navigator.languages,
    globalThis.self === globalThis,
  ];
  assert.deepEqual(await valueOf(facts), ["sandboxd", 1, ["en-US"], true]);
});

test("what is missing has a hint that names what there is", async () => {
  for (const [code, hint] of [
    [`crypto.createHash("md5")`, /require\("node:crypto"\)/],
    [`require("crypto").createDiffieHellman(512)`, /createECDH/],
    [`new (require("crypto").X509Certificate)("")`, /createPublicKey/],
    [`URL.createObjectURL(new Blob())`, /Return the Blob/],
    [`new FileReader()`, /text\(\)/],
    [`new BroadcastChannel("a")`, /MessageChannel/],
  ]) {
    assert.match((await execute(code)).error.hint ?? "", hint, code);
  }
});

test("Temporal and navigator follow the job's zone and locale", async () => {
  const code = `[Temporal.Now.timeZoneId(), Temporal.PlainDate.from("2024-03-01").toLocaleString(), navigator.language]`;
  const { value } = await daemon.call("execute", { code, timeZone: "Asia/Tokyo", locale: "de-DE", limits: PATIENT });
  assert.deepEqual(value, ["Asia/Tokyo", "1.3.2024", "de-DE"]);
});

// The toolchain's Node has no Temporal to compare with.
for (const [code, expected] of [
  [`Temporal.PlainDate.from("2024-01-31").add({ months: 1 })`, "2024-02-29"],
  [
    `Temporal.ZonedDateTime.from("2024-03-31T01:30[Europe/Berlin]").add({ hours: 1 })`,
    "2024-03-31T03:30:00+02:00[Europe/Berlin]",
  ],
  [`Temporal.PlainDate.from("2020-02-29").until("2024-03-01", { largestUnit: "year" })`, "P4Y1D"],
  [`Temporal.PlainDate.from("2024-10-03").withCalendar("hebrew").year`, 5785],
  [`new Date(0).toTemporalInstant()`, "1970-01-01T00:00:00Z"],
  [
    `new Intl.DateTimeFormat("de", { dateStyle: "long" }).format(Temporal.PlainDate.from("2024-03-01"))`,
    "1. März 2024",
  ],
  [`Temporal.Now.timeZoneId()`, "UTC"],
  [`require("util").inspect({ took: Temporal.Duration.from({ minutes: 90 }) })`, "{ took: Temporal.Duration PT90M }"],
  [`try { structuredClone(Temporal.Now.instant()) } catch ({ name }) { name }`, "DataCloneError"],
]) {
  test(code, async () => assert.equal(await valueOf(code), expected));
}
