import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";
import { execute } from "./support/daemon.mjs";

sameAsNode("Buffer converts text in every encoding", () => {
  const encodings = ["utf8", "UTF-8", "hex", "base64", "base64url", "latin1", "binary", "ascii", "utf16le", "ucs-2"];
  const texts = ["", "aé€😀\ud800", "00ffZ1", "abc", "aGk_-w", "aG k=\n", "aGk=aGk=", "a$G*k", "a"];
  const bytes = Buffer.from([0, 0x61, 0xfb, 0xff, 0xe2, 0x82, 0xac]);
  return encodings.map((encoding) => [
    (/hex|base64/.test(encoding) ? texts.toSpliced(1, 1) : texts).map((text) => [
      Buffer.from(text, encoding).toString("hex"),
      Buffer.byteLength(text, encoding),
    ]),
    [
      bytes.toString(encoding),
      bytes.toString(encoding, 1, 5),
      bytes.toString(encoding, -1, 99),
      bytes.toString(encoding, 5, 2),
    ],
  ]);
});

sameAsNode("Buffer reads, writes, searches and shares memory", () => {
  const buffer = Buffer.alloc(16, "ab");
  const results = [buffer.write("é€", 1, 4), buffer.write("ff", "hex"), buffer.write("_w", 14, "base64url")];
  buffer.writeUInt32BE(0xdeadbeef, 4);
  buffer.subarray(8).writeInt16LE(-2);
  buffer.slice(10, 12).fill(7);
  console.log(buffer, Buffer.alloc(0), Buffer.alloc(60), { nested: Buffer.from("hi") }, buffer.subarray(1, 3));
  console.log(buffer.readBigUInt64LE(0), buffer.readDoubleBE(8), Buffer.concat([buffer, Uint8Array.of(1)], 18));
  console.log(
    Buffer.from(new Uint16Array([258]).buffer),
    Buffer.from(buffer.toJSON()),
    Buffer.of(1),
    Buffer.copyBytesFrom(Uint16Array.of(1, 2), 1),
  );
  return [
    results,
    JSON.stringify(buffer),
    [buffer.indexOf("beef", "hex"), buffer.lastIndexOf(7), buffer.includes("zz"), buffer.equals(Buffer.from(buffer))],
    [
      buffer instanceof Uint8Array,
      Buffer.isBuffer(buffer),
      Buffer.isBuffer(new Uint8Array()),
      Buffer.isEncoding("base64url"),
    ],
    [() => Buffer.from(1), () => Buffer.from(), () => Buffer.from("a", "utf9"), () => buffer.write("a", 17)].map(
      thrownKind,
    ),
    [() => Buffer.alloc(-1), () => buffer.readUInt8(16), () => buffer.writeUInt8(256)].map(
      (action) => attempt(action).name,
    ),
  ];
});

sameAsNode("the buffer module has the global Buffer", () => {
  const buffer = require("node:buffer");
  return [
    buffer === require("buffer"),
    buffer.Buffer === Buffer,
    buffer.atob("aGk="),
    [[0x61], [0xc3, 0xa9], [0xc3]].map((bytes) => [
      buffer.isAscii(Buffer.from(bytes)),
      buffer.isUtf8(Buffer.from(bytes)),
    ]),
  ];
});

sameAsNode("classes and functions keep their names", () =>
  [
    ...[AbortController, AbortSignal, Buffer, CustomEvent, DOMException, Event, EventTarget, TextDecoder, TextEncoder],
    ...[URL, URLSearchParams, atob, btoa, clearTimeout, queueMicrotask, setInterval, setTimeout, structuredClone],
    ...[require("assert").AssertionError, require("crypto").createHash("md5").constructor, require("util").promisify],
  ].map(({ name }) => name),
);

sameAsNode("path takes POSIX paths apart and joins them", () => {
  const path = require("path");
  const paths = ["", "/", "a", "/a/b.tar.gz", "a//b/../c/", ".hidden", "../x.", "a\\b"];
  return [
    ["basename", "dirname", "extname", "isAbsolute", "normalize", "parse", "resolve"].map((method) =>
      paths.map((each) => path[method](each)),
    ),
    paths.map((each) => [path.join("x", each, ".."), path.relative("/a/c", each), path.resolve("/r", each)]),
    [path.basename("a.txt", ".txt"), path.format({ dir: "d", name: "n", ext: "e" }), path.sep, path.posix === path],
    [() => path.join("a", 1), () => path.resolve(null), () => path.basename()].map(attempt),
  ];
});

sameAsNode("util formats, compares and converts", async () => {
  const util = require("util");
  const divide = (a, b, done) => (b ? done(null, a / b) : done(new Error("zero")));
  function Child() {}
  util.inherits(Child, Error);
  const values = [
    new Map(),
    new Date(),
    /a/,
    Promise.resolve(),
    new Error(),
    new Uint8Array(),
    new Float32Array(),
    async () => {},
    Object(1),
    new Proxy({}, {}),
    Object.create(Set.prototype),
  ];
  const tests = [
    "isMap",
    "isSet",
    "isDate",
    "isRegExp",
    "isPromise",
    "isNativeError",
    "isTypedArray",
    "isFloat32Array",
    "isAsyncFunction",
    "isBoxedPrimitive",
    "isProxy",
  ];
  return [
    util.format("%s: %j", "a", { b: 1 }, [2]),
    util.inspect({ b: { c: { d: { e: 1 } } }, a: 1e6 }, { depth: null, sorted: true, compact: false, colors: true }),
    util.inspect([1], { showHidden: true }),
    [util.isDeepStrictEqual({ a: [1n] }, { a: [1n] }), util.isDeepStrictEqual([1], ["1"])],
    [
      await util.promisify(divide)(6, 3),
      await util.promisify(divide)(1, 0).catch(String),
      await util.promisify(setTimeout)(1, "late"),
    ],
    await new Promise((done) => util.callbackify(async (n) => n + 1)(1, (...results) => done(results))),
    [
      new Child() instanceof Error,
      util.TextEncoder === TextEncoder,
      util.stripVTControlCharacters("\x1b[1ma"),
      util.styleText("red", "a"),
    ],
    tests.map((name) => values.map(require("util/types")[name])),
  ];
});

sameAsNode("assert passes and fails where Node's does", async () => {
  const assert = require("assert");
  const cycle = () => {
    const value = {};
    return Object.assign(value, { value });
  };
  const pairs = [
    [1, "1"],
    [NaN, NaN],
    [0, -0],
    [null, undefined],
    [
      [1, 2],
      [1, 2],
    ],
    [{ a: 1 }, { a: "1" }],
    [{ a: undefined }, {}],
    [new Map([[{}, 1]]), new Map([[{}, 1]])],
    [new Set([1]), new Set([2])],
    [new Date(1), new Date(2)],
    [/a/g, /a/i],
    [cycle(), cycle()],
    [Buffer.from("a"), Uint8Array.of(97)],
    [Object.create(null), {}],
    [new Error("a"), new Error("b")],
    [new Error("a", { cause: 1 }), new Error("a", { cause: 2 })],
    [new URL("a:b"), new URL("a:c")],
    [new URL("a:b"), new URL("a:b")],
    [new AggregateError([1]), new AggregateError([2])],
    [new WeakMap(), new WeakMap()],
    [[NaN], [NaN]],
    [Float16Array.of(1), Float16Array.of(2)],
  ];
  const methods = ["equal", "notEqual", "strictEqual", "deepEqual", "deepStrictEqual", "notDeepStrictEqual"];
  const fail = () => {
    throw Object.assign(new TypeError("bad input"), { code: 7 });
  };
  return [
    pairs.map((pair, index) => `${index}: ${methods.filter((method) => attempt(() => assert[method](...pair)))}`),
    [TypeError, RangeError, /bad/, /good/, { code: 7 }, { message: /x/ }, () => true].map((expected) =>
      thrownKind(() => assert.throws(fail, expected)),
    ),
    await assert.rejects(async () => {}).catch(String),
    await assert.rejects(async () => fail(), TypeError).then(() => "rejected"),
    thrownKind(() => require("node:assert/strict").equal(1, "1")),
    thrownKind(() => assert(0)),
  ];
});

sameAsNode("assert words its failures as Node's does", () => {
  const assert = require("assert/strict");
  return [
    () => assert(false, "own words"),
    () => assert.ok(false, new RangeError("own error")),
    () => assert.equal(1, 2),
    () => assert.notEqual(1, 1),
    () => assert.deepEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3] }),
    () => assert.match("abc", /x/),
    () => assert.throws(() => {}),
    () => assert.throws(() => JSON.parse("{"), RangeError),
    () => assert.throws(() => JSON.parse("{"), /other/),
    () => assert.fail(),
    () => assert.ifError("e"),
  ]
    .map((action) => attempt(action))
    .map((error) => ({ ...error, message: error.message.trimEnd() }));
});

sameAsNode("crypto hashes, signs and derives keys", async () => {
  const crypto = require("node:crypto");
  const names = [
    "md5",
    "sha1",
    "SHA-1",
    "sha224",
    "SHA256",
    "sha-256",
    "RSA-SHA256",
    "sha384",
    "sha512",
    "sha512-224",
    "sha512-256",
    "ripemd160",
    "sha3-224",
    "sha3-256",
    "sha3-384",
    "sha3-512",
    "blake2b512",
    "blake2s256",
  ];
  const hash = crypto.createHash("sha256").update("61", "hex");
  const copy = hash.copy().update(new DataView(new ArrayBuffer(2)));
  console.log(hash.digest(), copy.digest("base64url"), crypto.hash("sha1", "é"), crypto.hash("md5", "a", "buffer"));
  return [
    names.map((name) => crypto.createHash(name).update("é".repeat(200)).update(Buffer.of(1)).digest("hex")),
    names.map((name) => crypto.createHmac(name, "key".repeat(60)).update("text").digest("base64")),
    crypto.pbkdf2Sync("password", "salt", 10, 40, "sha512").toString("hex"),
    (await require("util").promisify(crypto.scrypt)("password", "salt", 16, { N: 16 })).toString("hex"),
    [crypto.timingSafeEqual(Buffer.of(1), Buffer.of(1)), crypto.timingSafeEqual(Buffer.of(1), Buffer.of(2))],
    [
      () => hash.digest(),
      () => crypto.createHash("md5").update(1),
      () => crypto.timingSafeEqual(Buffer.of(1), Buffer.of()),
    ].map(attempt),
    attempt(() => crypto.createHash("crc32")).name,
  ];
});

sameAsNode("crypto draws random bytes and integers within bounds", async () => {
  const crypto = require("crypto");
  const filled = crypto.randomFillSync(new Uint32Array(12), 4, 4);
  return [
    [
      Buffer.isBuffer(crypto.randomBytes(0)),
      new Set(crypto.randomBytes(1 << 20)).size,
      crypto.webcrypto === globalThis.crypto,
    ],
    await new Promise((done) => crypto.randomBytes(3, (error, bytes) => done([error, bytes.length]))),
    [...new Set(Array.from({ length: 500 }, () => crypto.randomInt(-2, 3)))].sort(),
    [0, 4, 8].map((start) => filled.subarray(start, start + 4).some(Boolean)),
    [
      () => crypto.randomBytes(-1),
      () => crypto.randomInt(0),
      () => crypto.randomInt(0.5),
      () => crypto.randomFillSync(filled, 13),
    ].map(thrownKind),
  ];
});

sameAsNode("url and querystring parse and format", () => {
  const url = require("url");
  const querystring = require("querystring");
  const address = "https://us%20er:pw@bücher.example:8080/a b/../c?x=1&x=é&y#h";
  return [
    [url.parse(address, true), url.resolve("http://a/b/c", "../d"), url.format({ host: "a", query: { b: [1, 2] } })],
    [
      url.format(new URL(address), { auth: false, unicode: true, fragment: false }),
      url.urlToHttpOptions(new URL(address)),
    ],
    [url.pathToFileURL("/a b/%é#?~\\/").href, url.fileURLToPath("file:///a%20b"), url.URL === URL],
    [url.domainToASCII("bücher.example"), url.domainToUnicode("xn--bcher-kva.example"), url.domainToASCII("a b")],
    ["http://a", "file://host/a", "file:///a%2Fb", 1].map((each) => attempt(() => url.fileURLToPath(each))),
    [querystring.parse("a=1&a=%C3%A9+x&b&c=%zz"), querystring.stringify({ a: [1, "é "], b: null }, ";", ":")],
  ];
});

sameAsNode("util parses arguments and types, and path matches globs", () => {
  const util = require("util");
  const path = require("path");
  const options = { count: { type: "string", short: "n" }, all: { type: "boolean" } };
  return [
    util.parseArgs({ args: ["-n", "2", "--all", "x"], options, allowPositionals: true }),
    [`${new util.MIMEType("Text/HTML; Charset=utf-8")}`, util.getSystemErrorName(-2), util.diff("ab", "ac")],
    [path.matchesGlob("a/b/c.js", "a/**/*.{js,ts}"), path.win32.join("C:\\a", "..", "b")],
    attempt(() => require("assert").partialDeepStrictEqual({ a: 1, b: 2 }, { a: 2 })),
  ];
});

test("a failed assert quotes its call", async () => {
  const { error } = await execute(`const assert = require("assert");\nif (true) assert.ok(1 > [2][0]), 0`);
  assert.match(error.message, /falsy value:\s+assert\.ok\(1 > \[2\]\[0\]\)\s*$/);
});

sameAsNode("Buffer has the undocumented methods that packages call", () => {
  const buffer = Buffer.alloc(8);
  return [
    buffer.utf8Write("aé", 1),
    buffer.hexWrite("ffee", 6, 1),
    buffer.latin1Slice(1, 3),
    `${buffer.readBigUint64LE()}`,
  ];
});
