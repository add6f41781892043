import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { root } from "../support/processes.mjs";
import { folder, run, write } from "./support/harness.mjs";

// The manual's own command, on a package that the build has installed.
const [command] = /^echo .* \| npx esbuild (?:.*\\\n)*.*$/m.exec(readFileSync(join(root, "docs/profiles.md"), "utf8"));
symlinkSync(join(root, "worker/profiles/node_modules"), join(folder, "node_modules"));
const bundled = run("sh", "-c", `cd "$0" && ${command.replace("npx ", "node_modules/.bin/")}`, folder);
equal(bundled.status, 0, bundled.stderr);

// (func (export "add") (param i32 i32) (result i32) local.get 0 local.get 1 i32.add)
const ADD = "0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b";

const FIRST = `
  const { add } = new WebAssembly.Instance(require("#add")).exports;
  module.exports = { add, second: require("second"), base: require("node:path").basename("a/b"), warmed: 0 };
  module.findSubmodule = (path) => (path === "one/two" ? 12 : undefined);
  module.onWorkerStart = () => (module.exports.seed = Math.random());`;

const WARMUP = `
  import first from "first";
  var local = await new Promise((resolve) => setTimeout(resolve, 30, 1));
  first.warmed += local;
  console.log("from the warm-up");
  setInterval(() => first.ticks = (first.ticks ?? 0) + 1, 1);
  module.exports.left = true;`;

// What each profile has, and what its error must say after the file's name.
const BROKEN = {
  syntax: ["syntax.js", "1;\nlet let;", /line 2: SyntaxError/],
  esm: ["esm.js", "export default 1", /--format=cjs/],
  mjs: ["module.mjs", "export default 1", /--format=cjs/],
  throws: ["throws.js", "throw new RangeError('no')", /RangeError: no/],
  rejects: ["rejects.js", "Promise.reject(new Error('later'))", /Error: later/],
  needs: ["needs.js", "require('left-pad')", /Cannot find module 'left-pad'/],
  wasm: ["bad.wasm", "not Wasm", /CompileError/],
  hungry: ["hungry.js", "for (const all = []; ; ) all.push(new Array(4e6).fill(1.5))", /ran out of memory/],
  "warmup-syntax": ["warmup-syntax.js", "\n\nlet let;", /line 3: SyntaxError/],
  "warmup-throws": ["warmup-throws.js", "await 1; null.x", /TypeError/],
  "warmup-stuck": ["warmup-stuck.js", "await new Promise(() => {})", /nothing can settle/],
  "warmup-leaks": ["warmup-leaks.js", "leaked = 1", /leaked is not defined/],
};

const profiles = {
  npm: { libraries: [join(folder, "nanoid.js")], warmup: write("ids.js", `require("nanoid").nanoid()`) },
  own: {
    libraries: [
      write("first.js", FIRST),
      `second=${write("other.cjs", "\uFEFFexports.word = 'é';")}`,
      `#add=${write("add.wasm", Buffer.from(ADD, "hex"))}`,
      write("table.bin", Buffer.alloc(100 * 2 ** 20, 7)),
    ],
    warmup: write("warmup.js", WARMUP),
  },
  missing: { libraries: [join(folder, "missing.js")] },
  folder: { libraries: [folder] },
};
for (const [name, [file, content]] of Object.entries(BROKEN)) {
  const path = write(file, content);
  profiles[name] = name.startsWith("warmup")
    ? { libraries: [join(folder, "nanoid.js")], warmup: path }
    : { libraries: [path] };
}
const tables = Object.entries(profiles).flatMap(([name, keys]) => [
  `[profiles.${name}]`,
  ...Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
]);
const daemon = await startDaemon({ args: ["--config", write("sandboxd.toml", tables.join("\n"))] });
const own = daemon.profile("own");

test("the manual's esbuild line makes a library whose ids differ between jobs", async () => {
  const id = () => daemon.profile("npm").valueOf(`import { nanoid } from "nanoid"; nanoid()`);
  match(await id(), /^[\w-]{21}$/);
  notEqual(await id(), await id());
});

test("a library can require Wasm, built-in modules and a library that is listed after it", async () => {
  const code = `import first, { add } from "first"; [add(2, 3), first.second.word, first.base, require("first/one/two")]`;
  deepEqual(await own.valueOf(code), [5, "é", "b", 12]);
});

test("a script cannot require a private file, and is told what there is", async () => {
  const { error } = await own.execute(`require("#add")`);
  match(error.hint, /^The modules are first, second, table\.bin, /);
});

test("any other file is bytes, which count against no job's memory", async () => {
  const code = `import table from "table.bin"; [table.length, table.at(-1), new Uint8Array(12e6).fill(1).length]`;
  deepEqual(await own.valueOf(code, { limits: { memoryMb: 16 } }), [100 * 2 ** 20, 7, 12e6]);
  equal((await own.execute("new Uint8Array(40e6)", { limits: { memoryMb: 16 } })).error.code, "MEMORY");
});

test("the cap on a loading template does not bind its jobs", async () => {
  equal(await own.valueOf("new Uint8Array(1.2e9).length", { limits: { memoryMb: 1500 } }), 1.2e9);
});

test("the warm-up runs once, and leaves no timer, variable, export or log", async () => {
  const { value, logs } = await own.execute(`const first = require("first"), { ticks } = first;
    await new Promise((resolve) => setTimeout(resolve, 10));
    console.log("mine");
    [first.warmed, first.ticks - ticks, typeof local, Object.keys(exports)]`);
  deepEqual([value, logs], [[1, 0, "undefined", []], [{ level: "log", message: "mine" }]]);
});

test("onWorkerStart runs in each worker, and no job sees another's changes", async () => {
  const code = `const first = require("first"); [first.seed, first.warmed++]`;
  const [one, other] = [await own.valueOf(code), await own.valueOf(code)];
  notEqual(one[0], other[0]);
  equal(other[1], 1);
});

const UNREADABLE = { missing: ["missing.js", "", /No such file/], folder: [folder, "", /not a regular file/] };
for (const [name, [file, , cause]] of Object.entries({ ...BROKEN, ...UNREADABLE })) {
  test(`the broken profile "${name}" names its file and the cause`, async () => {
    const { error } = await daemon.profile(name).execute("1");
    equal(error.code, "UNAVAILABLE");
    ok(error.message.includes(file), error.message);
    match(error.message, cause);
  });
}
