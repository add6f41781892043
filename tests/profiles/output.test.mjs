import { deepEqual, equal, match } from "node:assert/strict";
import { chmodSync, chownSync, lstatSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { folder, runJob, write } from "./support/harness.mjs";

const daemon = await startDaemon();
const save = (code, path) => runJob(daemon, "-e", code, "--output", path);
const path = join(folder, "saved");

test("--output saves bytes of any length exactly", () => {
  for (const length of [0, 1, 2, 3, 1000]) {
    equal(save(`Uint8Array.from({ length: ${length} }, (_, i) => 255 - i)`, path).stdout, "");
    deepEqual(readFileSync(path), Buffer.from(Array.from({ length }, (_, index) => 255 - index)));
  }
});

test("--output saves a string as text and anything else as JSON", () => {
  equal(save(`"é,b\\n"`, "-").stdout, "é,b\n");
  equal(save("({ a: [1] })", "-").stdout, '{"a":[1]}\n');
});

test("--output keeps the old file when the job fails or gives nothing", () => {
  write("saved", "old");
  equal(save("throw 1", path).status, 1);
  match(save("console.log(1)", path).stderr, /gave no value/);
  equal(readFileSync(path, "utf8"), "old");
});

test("--output keeps the mode and the owner of the file that it replaces", () => {
  const shared = write("shared", "old");
  const owner = process.getuid() || 54321;
  chownSync(shared, owner, -1);
  chmodSync(shared, 0o666);
  save(`"new"`, shared);
  const { mode, uid } = lstatSync(shared);
  deepEqual([readFileSync(shared, "utf8"), mode & 0o777, uid], ["new", 0o666, owner]);
});

test("--output writes through a link", () => {
  const link = join(folder, "link");
  symlinkSync(path, link);
  save(`"new"`, link);
  deepEqual([lstatSync(link).isSymbolicLink(), readFileSync(path, "utf8")], [true, "new"]);
});

test("a path that cannot be written is refused before the job runs", () => {
  for (const bad of [folder, join(folder, "missing/file"), join(path, "file")]) {
    const { status, stderr } = save("console.log('it ran')", bad);
    deepEqual([status, stderr.includes(bad), stderr.includes("it ran")], [2, true, false]);
  }
});
