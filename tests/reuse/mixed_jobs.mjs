// Jobs whose outcome depends on nothing but their own params. Many of them damage what later ones look at.

// (func (export "sum") (param $n i32) (result i32)): adds n to 1 in a loop. It exports a memory of one page too.
const WASM =
  "0061736d0100000001060160017f017f030201000503010001070b020373756d0000016d02000a1b011901017f0340200120006a2101200041016b22000d000b20010b";

/** What a job finds that an earlier one may have left. */
const INSPECTION = `[
  Object.keys(globalThis), Object.keys(Object.prototype), [1, 2].map(String), typeof left, RegExp.$1, Error.stackTraceLimit,
  Object.isFrozen(Array.prototype), JSON.stringify({ a: [1] }), Symbol.keyFor(Symbol.for("a")), Buffer.from("ab").toString("hex"),
  require("path").join("a", "b"), Buffer.allocUnsafe(64).every((byte) => byte !== 0xa5), new Date(0).toString()]`;

const JOBS = {
  inspects: [14, () => ({ code: INSPECTION })],
  filters: [20, (n) => ({ code: `(rows) => rows.filter((row${n}) => row${n} % 3)`, data: [n, n + 1, n + 2] })],
  pollutes: [
    10,
    (n) => ({
      code: [
        `Object.prototype.p${n} = 1; globalThis.left = ${n}; 1`,
        "Array.prototype.map = () => 'broken'; Object.freeze(Array.prototype); 2",
        `/(${n})/.test("${n}"); Error.stackTraceLimit = 1; JSON.stringify = () => "broken"; 3`,
        "require('path').join = null; Buffer.prototype.toString = () => 'broken'; Date.prototype.toString = null; 4",
        `var left = Buffer.allocUnsafe(4000).fill(0xa5); setInterval(() => console.log(${n}), 1); 5`,
        "Promise.resolve().then(() => (globalThis.left = 1)); Object.preventExtensions(globalThis); 6",
      ][n % 6],
    }),
  ],
  fails: [
    10,
    (n) => ({
      code: [
        `console.log(${n}); null.field${n}`,
        `let a = ${n} +* 1`,
        "(function deep() { deep() })()",
        "await new Promise(() => {})",
        `const loop = {}; loop.self = loop; loop`,
        `await Promise.reject(new RangeError("${n}"))`,
      ][n % 6],
    }),
  ],
  allocates: [
    4,
    (n) => ({
      code: [
        `Array.from({ length: ${n * 100} }, (_, id) => ({ id, name: "n" + id })).at(-1)`,
        `new Uint8Array(${n * 1e4}).fill(7).reduceRight((sum, byte, at) => sum + (at % 4096 ? 0 : byte), 0)`,
        `let kept; for (let i = 0; i < ${n * 500}; i++) kept = [i, { i }]; kept`,
        `const grown = new ArrayBuffer(1, { maxByteLength: 1e8 }); grown.resize(${n * 1e4}); new Uint8Array(grown).at(-1)`,
      ][n % 4],
      limits: { memoryMb: [64, 256, 128][n % 3] },
    }),
  ],
  usesTheWebPlatform: [
    4,
    (n) => ({
      code: [
        `globalThis.left = require("crypto").createCipheriv("aes-128-gcm", Buffer.alloc(16), "${n}"); left.update("a")`,
        `require("crypto").createECDH("prime256v1").setPrivateKey("${n}").getPublicKey("hex")`,
        `await new Response(new Blob(["${n}"]).stream().pipeThrough(new CompressionStream("gzip"))).bytes()`,
        `performance.mark("m${n}"); performance.getEntries().map(({ name }) => name)`,
        `Temporal.Instant.fromEpochMilliseconds(${n}e9).toZonedDateTimeISO("Europe/Berlin")`,
      ][n % 5],
    }),
  ],
  passesItsMemory: [
    1,
    (n) => ({
      code: `for (const all = []; ; ) all.push(${n % 2 ? "new Array(1e4).fill(0)" : "new Uint8Array(1e6).fill(1)"})`,
      limits: { memoryMb: 8 },
    }),
  ],
  passesItsTime: [0.5, () => ({ code: "globalThis.left = 1; for (;;);", limits: { cpuMs: 5 } })],
  compiles: [
    6,
    (n) => ({
      code: [
        `let sum = 0; const add = (x) => (x * ${n}) % 7; for (let i = 0; i < 2e5; i++) sum += add(i); sum`,
        `new Function("x", "return x + ${n}")(eval("${n} * 2"))`,
        `"${"ab".repeat(9)}${n}".repeat(50).match(/(?:ab)+(\\d{${n % 3},})/g).length`,
        `enum Side { Left = ${n} } const pick = <T,>(value: T): T => value; pick(Side.Left)`,
        `const { sum, m } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.fromHex("${WASM}"))).exports;
         [m.grow(${n % 20}), new Uint8Array(m.buffer).fill(1).length, sum(${n * 1000 + 1})]`,
      ][n % 5],
    }),
  ],
  loadsModules: [
    6,
    (n) => ({
      code: [
        `new URL("../${n}?q=é", "https://example.com/a/b").href`,
        `require("crypto").createHash("sha256").update("${n}").digest("hex")`,
        `new Intl.NumberFormat("${["de", "hi", "ar"][n % 3]}").format(${n * 1234})`,
        `require("util").inspect(structuredClone(new Map([[${n}, new Date(${n})]])))`,
        `new TextDecoder("shift_jis").decode(new Uint8Array([0x82, ${0xa0 + (n % 40)}]))`,
        `const zlib = require("zlib"); zlib.gunzipSync(zlib.gzipSync("${n}".repeat(999))).length`,
        `await crypto.subtle.digest("SHA-512", new Uint8Array(${n}))`,
      ][n % 7],
    }),
  ],
  waits: [
    6,
    (n) => ({
      code: [
        `await Promise.all([tools.echo(${n}), tools.echo("x".repeat(${n * 100}))])`,
        `await new Promise((wake) => setTimeout(wake, ${n % 3}, ${n}))`,
        "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)",
      ][n % 3],
      tools: ["echo"],
    }),
  ],
  fetches: [
    4,
    (n, origin) => ({
      code: [
        `const response = await fetch(data + "/echo?${n}", { method: "PUT", body: "${n}" }); globalThis.fetch = null; response.json()`,
        `(await (await fetch(data + "/encoded?as=gzip&size=${n * 100}")).bytes()).at(-1)`,
        // Its request is still open when it ends.
        `globalThis.left = (await fetch(data + "/drip")).body.getReader(); (await left.read()).value`,
        `await new Promise((done) => require("http").get(data + "/status?code=${200 + (n % 3)}", (r) => done(r.statusCode)))`,
        `await fetch(data + "/hangup", { method: "POST" }).catch((error) => error.cause.code)`,
      ][n % 5],
      data: origin,
      network: "local",
    }),
  ],
  hasAnEnvironment: [
    3,
    (n) => ({
      code: "[process.env, new Date(0).toString(), (1234.5).toLocaleString()]",
      ...[{ env: { N: `${n}` } }, { timeZone: "Asia/Tokyo" }, { locale: "de" }, {}][n % 4],
    }),
  ],
  takesMuchData: [1, (n) => ({ code: "data.length + data.at(-1)", data: Array(n * 200).fill(`row ${n}`) })],
  usesFiles: [
    3,
    (n) => ({
      code: `const fs = require("fs"); fs.appendFileSync("a", "${n}".repeat(${n * 9})); [fs.readdirSync("."), fs.readFileSync("a").length]`,
      ...(n % 2 && { files: { b: `${n}` }, collect: ["a", "b"] }),
    }),
  ],
  makesPdf: [
    3,
    (n) => ({
      profile: "documents",
      code: `const lib = require("pdf-lib"), pdf = await lib.PDFDocument.create({ updateMetadata: false });
        for (let page = 0; page <= ${n % 3}; page++) pdf.addPage().drawText("${n}", { font: await pdf.embedFont("Helvetica") });
        const bytes = await pdf.save();
        lib.PDFDocument.prototype.addPage = null;
        bytes`,
    }),
  ],
  queries: [
    2,
    (n) => ({
      profile: "data",
      code: `const { query } = require("duckdb");
        await query("CREATE TABLE kept AS SELECT range AS id FROM range(${n * 20 + 1})");
        query("SELECT count(*) AS joined, max(name) AS name FROM kept JOIN t USING (id)", { t: data })`,
      data: Array.from({ length: 20 }, (_, id) => ({ id, name: `${n} ${id}` })),
    }),
  ],
  runsPython: [
    4,
    (n) => ({
      profile: "python",
      code: `import builtins, json, os, sys
found = [hasattr(builtins, "left"), "yaml" in sys.modules, json.dumps(${n}), os.listdir(), os.getcwd()]
builtins.left = json.dumps = None
${
  [
    "import yaml; os.mkdir('d'); os.chdir('d'); open('f', 'w').write('unclosed')",
    `found.append(len(bytearray(${n * 3e4})))`,
    `found.append(sum(i * i for i in range(${n * 100})))`,
    `found.append(await tools.echo(${n}))`,
    `import sqlite3; found.append(sqlite3.connect("a.db").execute("select ${n}").fetchall())`,
  ][n % 5]
}
found`,
      tools: ["echo"],
    }),
  ],
  runsTheShell: [
    2,
    (n) => ({
      profile: "shell",
      code: `echo "$LEFT $PWD"; ls; git config user.name; export LEFT=${n}; git config --global user.name n${n}
        mkdir d; cd d; seq ${n} | tail -n 2 > f; ${n % 3 ? "cat f" : "git init -q; git add f; git diff --cached"}`,
    }),
  ],
};

const WEIGHTS = Object.fromEntries(Object.entries(JOBS).map(([kind, [weight]]) => [kind, weight]));

/** `origin` is that of tests/network's server, which the network `local` must allow. Without it no job fetches. */
export function drawJob(random, origin) {
  const kind = random.choose(origin ? WEIGHTS : { ...WEIGHTS, fetches: 0 });
  return { kind, params: JOBS[kind][1](random.below(1000), origin) };
}

/** All of an outcome that must not depend on where the job ran. */
export const essenceOf = ({ ok, value, error, logs, files }) => ({ ok, value, error, logs, files });
