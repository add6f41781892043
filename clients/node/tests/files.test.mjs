import assert from "node:assert/strict";
import { test } from "node:test";
import { daemonFor } from "./support/daemon.mjs";

test("a session's files are written, read, listed and deleted", async (t) => {
  await (await daemonFor(t)).client().session(async (session) => {
    const { file } = session;
    assert.equal(await file.write("in/a.txt", "é"), 2);
    assert.equal(await file.write("in/a.txt", Uint8Array.of(0, 255), { append: true }), 4);
    assert.deepEqual(await file.read("in/a.txt"), Buffer.of(0xc3, 0xa9, 0, 255));
    assert.deepEqual(await file.read("in/a.txt", { offset: 1, length: 2 }), Buffer.of(0xa9, 0));
    assert.deepEqual(
      (await file.list()).map(({ name, type }) => [name, type]),
      [["in", "directory"]],
    );
    assert.deepEqual(
      (await file.list("in")).map(({ name, size }) => [name, size]),
      [["a.txt", 4]],
    );
    assert.deepEqual([await file.delete("in", { recursive: true }), await file.delete("in")], [true, false]);
    await assert.rejects(file.read("in/a.txt"), { name: "SandboxError", code: "NOT_FOUND" });
    await assert.rejects(file.write("a", 5), { code: "INVALID_REQUEST", message: /content/ });
  });
});

test("a job takes files, and gives those that it is asked to collect", async (t) => {
  const sandbox = (await daemonFor(t)).client();
  const files = { "in/a.txt": "é", "in/b": Uint8Array.of(0, 255) };
  const outcome = await sandbox.execute(`require("fs").renameSync("in", "out")`, null, { files, collect: ["out"] });
  assert.deepEqual(outcome.files, { "out/a.txt": Buffer.from("é"), "out/b": Buffer.of(0, 255) });
  const likeTag = await sandbox.execute("null.x", null, { files: { $literal: "1" }, collect: ["."] });
  assert.deepEqual([likeTag.error.code, likeTag.files], ["RUNTIME", { $literal: Buffer.from("1") }]);
});

test("a job's env, time zone and locale are laid over the sandbox's and the session's", async (t) => {
  const sandbox = (await daemonFor(t)).client({ env: { A: "1", B: "2" }, timeZone: "Asia/Tokyo", locale: "de" });
  const code = "[process.env, new Date(0).getHours(), 1.5.toLocaleString()]";
  const options = { env: { A: undefined, B: "3" }, locale: "en" };
  const expected = [{ A: "1", B: "3" }, 9, "1.5"];
  assert.deepEqual(await sandbox.run(code, null, options), expected);
  assert.deepEqual(await sandbox.session((session) => session.run(code, null, options)), expected);
  assert.match((await sandbox.describe()).prompt, /Asia\/Tokyo/);
  await assert.rejects(sandbox.run("1", null, { env: "A=1" }), { code: "INVALID_REQUEST", message: /env must/ });
});
