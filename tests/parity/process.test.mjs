import assert from "node:assert/strict";
import { hostname } from "node:os";
import { test } from "node:test";
import { attempt, printsAsNode, sameAsNode, thrownKind } from "./support/compare.mjs";
import { daemon, execute, valueOf } from "./support/daemon.mjs";

printsAsNode("what is written to stdout is logged by lines", () => {
  process.stdout.write("a");
  process.stdout.write(Buffer.from("é").subarray(0, 1));
  process.stdout.write(Buffer.from("é\nb").subarray(1));
  console.log("c");
  require("fs").writeSync(1, "d\n\n");
  process.stdout.write("650a", "hex");
  require("stream")
    .Readable.from(["f", "\n"])
    .on("close", () => console.log("still open"))
    .pipe(process.stdout);
});

printsAsNode(
  "standard input is the job's data",
  () => {
    const lines = require("readline").createInterface({ input: process.stdin });
    lines.on("line", (line) => console.log(`<${line}>`)).on("close", () => console.log("closed"));
  },
  { data: "one\r\né\n\nlast" },
);

test("standard input is JSON where the data is no text, and stderr is logged as errors", async () => {
  const code = `process.stderr.write("oh\\n"); JSON.parse(require("fs").readFileSync(0))`;
  const { value, logs } = await execute(code, { data: { a: [1] } });
  assert.deepEqual([value, logs], [{ a: [1] }, [{ level: "error", message: "oh" }]]);
});

printsAsNode("the script is the main module", () => {
  const path = require("path");
  console.log(require.main === module, path.dirname(__filename) === __dirname, process.argv[1] === __filename);
  console.log(process.argv.length, global === globalThis, require("module").createRequire(__filename)("path") === path);
});

test("import.meta describes the script", async () => {
  const code = `import { fileURLToPath } from "node:url";
    [fileURLToPath(import.meta.url), import.meta.dirname, import.meta.main, import.meta.filename as string]`;
  assert.deepEqual(await valueOf(code), ["/script.js", "/", true, "/script.js"]);
});

sameAsNode("process keeps time, variables and versions", () => {
  const start = process.hrtime();
  process.env.COUNT = 1;
  delete process.env.MISSING;
  return [
    [process.hrtime(start)[0], process.hrtime.bigint() > 0n, process.uptime() > 0, process.memoryUsage().heapUsed > 0],
    [process.env.COUNT, "MISSING" in process.env, process.version, process.versions.node, process.platform],
    [String(process), process === require("node:process"), process.getBuiltinModule("os") === require("os")],
    [() => process.nextTick(1), () => process.exit("x"), () => process.chdir(1)].map(thrownKind),
  ];
});

sameAsNode(
  "a .env file is read, and replaces no variable",
  () => {
    const text = [
      "# note=1",
      "A=1 # comment",
      'export B="two\\nlines # kept" # comment',
      "  C = 'it\\n' ",
      "D=`a",
      "b=c`",
      "E=",
      "no assignment",
      'F="open',
      "G=a=b c\r",
      "A=again",
    ].join("\n");
    require("fs").writeFileSync(".env", text);
    process.env.G = "set";
    process.loadEnvFile();
    return [require("util").parseEnv(text), process.env.B, process.env.G];
  },
  { withFiles: true },
);

test("a .env file may have a byte order mark, and any line ending", async () => {
  const data = "\ufeffA=1\r# note\rB=2\r\nC=3\n";
  assert.deepEqual(await valueOf("require('util').parseEnv(data)", { data }), { A: "1", B: "2", C: "3" });
});

test("what a job puts in process.env lasts in its session", async () => {
  const session = await daemon.call("session.open");
  await valueOf("process.env.KEPT = 'yes'", session);
  assert.deepEqual(await valueOf("process.env", session), { KEPT: "yes" });
});

sameAsNode("a Console writes to its streams, and keeps its own counts and groups", () => {
  const lines = [];
  const sink = (name) =>
    new (require("stream").Writable)({ write: (line, _, done) => done(null, lines.push(name + line)) });
  const own = new console.Console({ stdout: sink("out "), stderr: sink("err ") });
  own.group("%d", 1);
  own.count();
  console.count();
  own.error({ a: 1 });
  new (require("console").Console)(sink("both ")).warn("w");
  return [lines, attempt(() => new console.Console())];
});

test("neither process nor os tells anything of the host", async () => {
  const look = () => {
    const os = require("os");
    return [process.env, process.pid, process.cwd(), os.hostname(), os.cpus().length, os.networkInterfaces()];
  };
  assert.notEqual(hostname(), "sandbox");
  assert.deepEqual(await valueOf(look), [{}, 1, "/", "sandbox", 1, {}]);
});

sameAsNode("Error.prepareStackTrace gets the call sites", () => {
  class Till {
    sites() {
      const { prepareStackTrace } = Error;
      Error.prepareStackTrace = (error, sites) => [error.message, ...sites.slice(0, 2)];
      const { stack } = new Error("where");
      Error.prepareStackTrace = prepareStackTrace;
      return stack;
    }
  }
  const billing = () => new Till().sites();
  const [message, inner, outer] = billing();
  return [
    [message, inner.getFunctionName(), inner.getTypeName(), outer.getFunctionName(), inner.isNative()],
    [outer.getLineNumber() - inner.getLineNumber(), inner.getColumnNumber(), typeof new Error().stack],
  ];
});

sameAsNode("util.getCallSites gives the callers", () => {
  const inner = () => require("util").getCallSites(2);
  const outer = () => inner();
  const sites = outer();
  return [
    sites.map(({ functionName }) => functionName),
    sites[1].lineNumber - sites[0].lineNumber,
    Object.keys(sites[0]),
  ];
});

sameAsNode("AsyncLocalStorage follows promises, timers and ticks", async () => {
  const { AsyncLocalStorage, AsyncResource } = require("async_hooks");
  const storage = new AsyncLocalStorage();
  const through = (defer) => new Promise((resolve) => defer(() => resolve(storage.getStore())));
  const request = async () => {
    await null;
    return [
      storage.getStore(),
      ...(await Promise.all([setTimeout, setImmediate, process.nextTick, queueMicrotask].map(through))),
    ];
  };
  const bound = storage.run("bound", () => AsyncResource.bind(() => storage.getStore()));
  return [
    await Promise.all(["a", "b"].map((id) => storage.run(id, request))),
    [storage.getStore(), bound(), storage.run(1, () => storage.exit(() => storage.getStore()))],
    attempt(() => storage.run(1, () => require("assert").fail("inside"))),
    await through(setTimeout),
  ];
});

for (const [use, hint] of Object.entries({
  'import { execSync } from "node:child_process";\nexecSync("ls")': /No program can be started/,
  'const net = require("net");\nnet.createServer()': /no network/,
  'import https from "https";\nhttps.createServer()': /no network/,
  'import { Worker, isMainThread } from "worker_threads";\nif (isMainThread) new Worker("a.js")': /one thread/,
  'const vm = require("vm");\nvm.runInNewContext("1")': /eval/,
  'import { watch } from "fs/promises";\nwatch(".")': /watched/,
})) {
  test(`what cannot exist fails on use, with a hint: ${use.split("\n")[1]}`, async () => {
    const { error } = await execute(use);
    assert.deepEqual([error.code, error.line], ["RUNTIME", 2]);
    assert.match(error.message, /is not available in this sandbox$/);
    assert.match(error.hint, hint);
  });
}

const WHOLE = /^(assert|async_hooks|events|fs|os|path|querystring|readline|stream(?!.web)|string_decoder|timers|zlib)/;

test("every module loads, and those that are whole have each member that Node's has", async () => {
  const names = await valueOf(() => require("module").builtinModules);
  const membersOf = (exports) => Object.keys(exports).filter((key) => key[0] !== "_" && exports[key] !== undefined);
  const lacking = {};
  for (const name of names) {
    const ours = await valueOf(`(${membersOf})(require("${name}"))`);
    const missing = membersOf(process.getBuiltinModule(name)).filter((key) => !ours.includes(key));
    if (missing.length > 0 && WHOLE.test(name)) lacking[name] = missing.join(" ");
  }
  assert.deepEqual(lacking, {});
});
