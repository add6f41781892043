import { deepEqual, equal, match, notEqual, ok } from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../support/processes.mjs";
import { folder, write } from "./support/harness.mjs";
import { Service } from "./support/service.mjs";

const library = write("lib.js", "module.exports = 1");
const GOOD = `profiles.p.libraries = ["lib=${library}"]\n`;
const service = await new Service().configure(GOOD).start();
const version = (profile = "p") => service.valueOf(profile, `require("lib")`);
const ctl = (...words) => service.ctl(words);
const broken = async () => (await service.daemon.call("status")).brokenProfiles;

async function failsWith(words, cause) {
  const { status, said } = await ctl(...words);
  notEqual(status, 0, `${words.join(" ")} passed:\n${said}`);
  match(said, cause);
}

async function mend() {
  if (!existsSync(library) || readFileSync(library, "utf8") !== "module.exports = 1")
    write("lib.js", "module.exports = 1");
  service.configure(GOOD);
  for (const words of [["config", "check"], ["reload"], ["status"]]) equal((await ctl(...words)).status, 0, words[0]);
}

const loading = (path) => `profiles.p.libraries = ["lib=${path}"]`;
const FAULTS = {
  "a missing library": [loading(join(folder, "absent.js")), /absent\.js: No such file/],
  "a library that throws": [loading(write("throws.js", "throw new Error('no luck')")), /throws\.js: Error: no luck/],
  "a library that hangs": [
    `${loading(write("hangs.js", "for (;;);"))}\npool.start_timeout = "300ms"`,
    /"?p"?:? .*not ready within pool\.start_timeout/,
  ],
  "a bad warm-up": [`${GOOD}profiles.p.warmup = "${write("warm.js", "null.x")}"`, /warm\.js: TypeError/],
};
if (process.getuid() !== 0) {
  chmodSync(write("closed.js", ""), 0);
  FAULTS["an unreadable library"] = [loading(join(folder, "closed.js")), /closed\.js: Permission denied/];
}

for (const [name, [toml, cause]] of Object.entries(FAULTS)) {
  test(`config check, reload and status each fail for ${name}, and the old template serves on`, async () => {
    equal(await version(), 1);
    service.configure(toml);
    for (const words of [["config", "check"], ["reload"], ["status"]]) await failsWith(words, cause);
    equal(await version(), 1);
    deepEqual((await broken()).map(({ profile, serving }) => [profile, serving]).at(-1), ["p", true]);
    await mend();
  });
}

test("doctor fails for a broken profile, even before a reload", async () => {
  const [toml, cause] = FAULTS["a missing library"];
  service.configure(toml);
  await failsWith(["doctor"], cause);
  await mend();
});

test("config check tries the profiles of a file that no daemon reads", async () => {
  const [toml, cause] = FAULTS["a library that throws"];
  await failsWith(["config", "check", write("other.toml", toml)], cause);
});

test("reload picks up a library that was edited in place, also for a profile that extends its own", async () => {
  service.configure(`${GOOD}profiles.child = { extends = ["p"], warm = 1 }`);
  utimesSync(library, 1, 1);
  await ctl("reload");
  deepEqual([await version(), await version("child")], [1, 1]);
  // With the same size and modification time, as `cp -p` may leave it.
  utimesSync(write("lib.js", "module.exports = 2"), 1, 1);
  equal((await ctl("reload")).status, 0);
  deepEqual([await version(), await version("child")], [2, 2]);
  await mend();
});

test("a reload leaves the templates of unchanged profiles alone", async () => {
  const pids = async () => (await service.daemon.call("status")).templates.map(({ pid }) => pid);
  const before = await pids();
  await ctl("reload");
  deepEqual(await pids(), before);
});

test("a library that was broken in place fails the reload, but holds no other change up", async () => {
  write("lib.js", "throw new Error('edited')");
  for (const words of [["config", "check"], ["reload"], ["status"]]) await failsWith(words, /Error: edited/);
  const { status, said } = await ctl("config", "set", "pool.queue_limit", "77");
  deepEqual([status, (await service.daemon.call("status")).pool.queueLimit, await version()], [0, 77, 1]);
  match(said, /Error: edited/);
  await mend();
});

test("config set undoes a change that breaks a profile, and leaves the daemon healthy", async () => {
  await failsWith(["config", "set", "profiles.p.warmup", join(folder, "absent.js")], /No such file.*as it was/);
  deepEqual(await broken(), []);
});

test("status knows of a deleted library without a reload", async () => {
  rmSync(library);
  await failsWith(["status"], /lib\.js: No such file.*serves on/);
  await mend();
});

test("reloads that overlap are each answered", async () => {
  write("lib.js", "module.exports = 3");
  const answers = await Promise.all(
    ["reload", "config.check", "reload", "reload"].map((name) => service.daemon.call(name)),
  );
  ok(answers.every((answer) => answer.ok));
  equal(await version(), 3);
});

test("a daemon that starts with a broken profile says so before any job needs it", async () => {
  await service.stop();
  await service.configure(FAULTS["a library that throws"][0]).start();
  const { reason, serving } = await until(async () => (await broken())[0]);
  match(reason, /no luck/);
  equal(serving, false);
});
