// `sandboxctl profile`. Every package is a local one, and npm is offline.

import { deepEqual, doesNotMatch, equal, match, notEqual, ok } from "node:assert/strict";
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { newFolder, root } from "../support/processes.mjs";
import { folder, run, write } from "./support/harness.mjs";
import { Service } from "./support/service.mjs";

const service = await new Service().configure(`pool.start_timeout = "2m"`).start();
const store = join(service.state, "profiles-v1");
const temporary = newFolder();
const ENV = { HOME: newFolder(), TMPDIR: temporary, npm_config_offline: "true" };
const profile = (...words) => service.ctl(["profile", ...words], ENV);

const leftovers = () => readdirSync(temporary).filter((name) => name.startsWith("sandboxctl"));

async function succeeds(...words) {
  const { status, said } = await profile(...words);
  equal(status, 0, said);
  return said;
}

async function isRefused(words, cause) {
  const before = readdirSync(store);
  const { status, said } = await profile(...words);
  notEqual(status, 0, said);
  match(said, cause);
  deepEqual([readdirSync(store), leftovers()], [before, []]);
}

function tree(top, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), content);
  }
  return top;
}

const source = (name, files, manifest) =>
  tree(join(newFolder(), "package"), {
    "package.json": JSON.stringify({ name, version: "1.0.0", ...manifest }),
    ...files,
  });

function tarball(...description) {
  const path = join(newFolder(), "package.tgz");
  equal(run("tar", "-czf", path, "-C", dirname(source(...description)), "package").status, 0);
  return path;
}

const MODERN = {
  "index.js": `import { createHash } from "node:crypto";
    export default "modern";
    export const hash = (text) => createHash("md5").update(text).digest("hex").slice(0, 4);
    export const shared = {};
    export const optional = () => import("left-out");`,
  "extra.js": `export { shared } from "./index.js";`,
};

test("a tarball of ES modules is live after one command, with its subpaths, and no install script runs", async () => {
  const marker = join(folder, "script-ran");
  const scripts = { preinstall: `touch ${marker}`, postinstall: `touch ${marker}`, prepare: `touch ${marker}` };
  const exports = { ".": { import: "./index.js" }, "./extra": "./extra.js" };
  const path = tarball("@acme/modern", MODERN, { type: "module", exports, scripts });
  match(
    await succeeds("add", "mine", path),
    /installing.*bundling.*trying.*mine has @acme\/modern@1\.0\.0|mine has.*installing.*bundling.*trying/s,
  );
  rmSync(path);
  const code = `import name, { hash, shared, optional } from "@acme/modern";
    [name, hash("a"), shared === require("@acme/modern/extra").shared, await optional().catch((error) => error.code)]`;
  deepEqual(await service.valueOf("mine", code), ["modern", "0cc1", true, "MODULE_NOT_FOUND"]);
  deepEqual([existsSync(marker), leftovers()], [false, []]);
});

test("more packages and subpaths join those that the profile has", async () => {
  const old = source("old", { "index.js": "module.exports = 1", "deep/part.js": "module.exports = 2" });
  await succeeds("add", "mine", old, "old/deep/part");
  const code = `[require("old"), require("old/deep/part.js"), require("@acme/modern").default]`;
  deepEqual(await service.valueOf("mine", code), [1, 2, "modern"]);
  equal(readdirSync(store).length, 2);
});

test("a package that cannot work is refused with the cause, and nothing changes", async () => {
  const index = (code) => ({ "index.js": code });
  for (const [path, cause] of [
    [source("fails", index("throw new Error('no luck')")), /nothing was changed.*no luck/],
    [source("needy", index("require('absent')")), /Cannot find module 'absent'.*add that package/],
    [source("addon", { ...index(""), "binding.gyp": "{}" }), /addon has native code/],
    [
      source("user", {
        ...index("exports.later = () => require('inner')"),
        "node_modules/inner/package.json": `{"name":"inner"}`,
        "node_modules/inner/index.js": "",
        "node_modules/inner/build/a.node": "",
      }),
      /inner has native code/,
    ],
    [source("waits", index("await 1; export {}"), { type: "module" }), /top-level await/],
    ["old/absent", /there is no module old\/absent/],
    ["github:some/thing", /give a tarball or a folder/],
    ["./absent.tgz", /there is no file/],
    ["a-1-py3-none-any.whl", /--extends python/],
  ]) {
    await isRefused(["add", "mine", path], cause);
  }
  await isRefused(["add", "mine", "--extends", "absent"], /there is no profile "absent"/);
  await isRefused(["add", "../up", "old"], /needs a name/);
  await isRefused(["add", "data", "old"], /--extends data/);
  equal(await service.valueOf("mine", `require("old")`), 1);
});

test("a module that someone left in the temporary folder is not bundled", async () => {
  const shared = tree(newFolder(), { "node_modules/planted/index.js": "" });
  const path = tarball("hopeful", { "index.js": "try { require('planted') } catch {}" });
  match(
    (await service.ctl(["profile", "add", "stray", path], { ...ENV, TMPDIR: shared })).said,
    /npm did not install it/,
  );
});

test("a package cannot take one of the host's files into its bundle", async () => {
  const secret = join(tree(newFolder(), { "keys.json": '"secret"' }), "keys.json");
  const files = { "index.js": `module.exports = require(${JSON.stringify(secret)})` };
  for (const path of [tarball("nosy", files), source("nosy", files)]) {
    await isRefused(["add", "nosy", path], /keys\.json would be bundled/);
  }
});

test("it says so when npm is missing", async () => {
  const { status, said } = await service.ctl(["profile", "add", "other", "zod"], { ...ENV, PATH: newFolder() });
  equal(status, 3);
  match(said, /npm is missing/);
});

test("jsonwebtoken and axios work in a profile that extends another, after its warm-up", async () => {
  const installed = (name) => join(root, "tests/npm/node_modules", name);
  const warmup = write("warm.js", `require("axios").warmed = require("old")`);
  await succeeds("add", "web", installed("jsonwebtoken"), installed("axios"), "--extends", "mine", "--warmup", warmup);
  const code = `import jwt from "jsonwebtoken"; import axios from "axios";
    [jwt.verify(jwt.sign({ a: 1 }, "key"), "key").a, (await axios.get("data:text/plain;base64,aGk=", { responseType: "text" })).data, axios.warmed]`;
  deepEqual(await service.valueOf("web", code), [1, "hi", 1]);
});

test("what undici needs in order to load, and so cheerio, is there", async () => {
  const code = `const marked = new (class {})(); require("worker_threads").markAsUncloneable(marked);
    [require("http2").constants.HTTP2_HEADER_PATH, await (async () => structuredClone(marked))().catch((error) => error.name)]`;
  deepEqual(await service.valueOf("default", code), [":path", "DataCloneError"]);
});

test("mathjs's generator is not seeded once for every job", async () => {
  const files = {
    "index.js": `exports.random = require("./lib/seededRNG.js")`,
    "lib/seededRNG.js": `const singletonRandom = ((seed) => () => seed)(Date.now());\nmodule.exports = singletonRandom;`,
  };
  await succeeds("add", "math", tarball("mathjs", files));
  const draw = () => service.valueOf("math", `require("mathjs").random()`);
  notEqual(await draw(), await draw());
  await succeeds("remove", "math");
});

test("list shows each profile, with its versions", async () => {
  match(await succeeds("list"), /^mine +added +javascript +- +@acme\/modern@1\.0\.0, old@1\.0\.0$/m);
  const { profiles } = JSON.parse((await profile("list", "--json")).stdout);
  const facts = Object.fromEntries(profiles.map(({ name, from, language }) => [name, `${from} ${language}`]));
  deepEqual([facts.web, facts.python], ["added javascript", "built-in python"]);
});

test("remove takes a package or a profile away, but not one that another extends", async () => {
  await isRefused(["remove", "mine"], /profiles\.web\.extends: there is no profile "mine"/);
  await isRefused(["remove", "absent"], /no profile "absent"/);
  await succeeds("remove", "web");
  equal((await service.daemon.profile("web").execute("1")).error.code, "NOT_FOUND");
  doesNotMatch(await succeeds("remove", "mine", "@acme/modern"), /modern/);
  match((await service.daemon.profile("mine").execute(`require("@acme/modern")`)).error.message, /Cannot find/);
  equal(readdirSync(store).length, 2);
});

test("a profile that is added while the daemon is down is there when it starts, with the file's keys", async () => {
  await service.stop();
  service.configure(`pool.start_timeout = "2m"\nprofiles.later.limits.memory = "77MB"`);
  match(await succeeds("add", "later", "--extends", "mine", "--config", service.file), /no daemon was reloaded/);
  await service.start();
  equal(await service.valueOf("later", `require("old")`), 1);
  equal((await service.daemon.call("describe", { profile: "later" })).limits.memoryMb, 77);
});

test("root writes as the owner of the state folder", { skip: process.getuid() !== 0 && "it needs root" }, async () => {
  const other = new Service().configure();
  for (const each of [dirname(other.folder), other.folder]) chmodSync(each, 0o711);
  mkdirSync(other.state, 0o700);
  chownSync(other.state, 54321, 54321);
  const { status, said } = await other.ctl([
    "profile",
    "add",
    "p",
    "--warmup",
    write("nothing.js", "1"),
    "--config",
    other.file,
  ]);
  equal(status, 0, said);
  const owners = readdirSync(other.state, { recursive: true }).map((file) => statSync(join(other.state, file)).uid);
  deepEqual(owners, [54321, 54321, 54321, 54321]);
});

test("the first format of the store still opens", async () => {
  const other = new Service().configure();
  tree(join(other.state, "profiles-v1"), {
    "p.toml": `folder = "p.0a1b2c3d"\npackages = ["a@1.0.0"]\nextends = ["default"]\nlibraries = ["a=a.cjs"]\nwarmup = "warmup.js"\n`,
    "p.0a1b2c3d/a.cjs": "exports.n = 1",
    "p.0a1b2c3d/warmup.js": "require('a').n++",
  });
  equal(await (await other.start()).valueOf("p", `require("a").n`), 2);
});

test("a profile that extends python takes wheels, and one that lacks a dependency is refused", async () => {
  const path = join(folder, "Needy_One-1.0-py3-none-any.whl");
  const files = {
    "needy.py": "import absent_one",
    "needy_one-1.0.dist-info/METADATA": "Name: needy-one\nVersion: 1.0\n",
    "needy_one-1.0.dist-info/RECORD": "needy.py,,\n",
  };
  const zip = () =>
    equal(run("sh", "-c", 'cd "$0" && python -m zipfile -c "$1" *', tree(newFolder(), files), path).status, 0);
  zip();
  await isRefused(["add", "py", "--extends", "python", path], /No module named 'absent_one'.*add its wheel/s);
  await isRefused(["add", "py", "--extends", "python", "numpy"], /takes wheel files/);
  files["needy.py"] = "answer = 42";
  zip();
  // So that the daemon keeps the template of its trial.
  service.configure(`pool.start_timeout = "2m"\nprofiles.py.warm = 1`);
  match(await succeeds("add", "py", "--extends", "python", path), /py has needy-one@1\.0/);
  ok((await service.valueOf("py", "import needy\nneedy.answer")) === 42);
});
