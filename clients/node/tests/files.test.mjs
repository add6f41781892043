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
