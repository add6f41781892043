import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { newFolder, sandboxctl, start, until } from "../support/processes.mjs";
import { ControlledDaemon, FOREVER, withoutInstalledDaemon } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();

test("lines share their variables, and the session is closed at the end", async () => {
  const ended = await daemon.run(["repl"], "\ufeffconst a = 6\r\n\r\nconsole.log('hi'); ({ b: a * 7 })");
  assert.partialDeepStrictEqual(ended, { status: 0, stdout: 'null\n{"b":42}\n', stderr: "hi\n" });
  assert.deepEqual(await daemon.sessions(), []);
});

test("incomplete code continues on the next line, and runs once", async () => {
  const entries = [
    ["var runs = 0", null],
    ["runs++; [\n\n1, // one\n2]", [1, 2]],
    ["`a\n \n#!b`", "a\n \n#!b"],
    ["/* a\nb */ 1 +\n2", 3],
    ["'a\\\nb'", "ab"],
    ["try {\n}\ncatch {}; 4", 4],
    ["const é: [string, number] = ['😀',\n5]; é[1]", 5],
    ["runs", 1],
  ];
  const ended = await daemon.run(["repl"], entries.map(([code]) => code).join("\n"));
  const stdout = entries.map(([, value]) => `${JSON.stringify(value)}\n`).join("");
  assert.partialDeepStrictEqual(ended, { status: 0, stdout, stderr: "" });
});

test("an error gets a caret, later lines still run, and the exit status tells", async () => {
  const { status, stdout, stderr } = await daemon.run(
    ["repl"],
    "null.a\nlet b = )\n'c\nJSON.parse('')\neval('(')\n7\n",
  );
  assert.deepEqual([status, stdout], [1, "7\n"]);
  assert.match(stderr, / 1 \| null\.a\n {3}\| {6}\^\n/);
  assert.deepEqual(stderr.match(/^[A-Z]+(?=:)/gm), ["RUNTIME", "SYNTAX", "SYNTAX", "RUNTIME", "RUNTIME"]);
});

test("code that the input's end leaves incomplete is an error", async () => {
  const { status, stderr } = await daemon.run(["repl"], "function f() {\n");
  assert.equal(status, 1);
  assert.match(stderr, /^SYNTAX.*Unexpected end of input/);
});

test("UTF-16 is refused before any of it runs", async () => {
  const { status, stdout, stderr } = await daemon.run(["repl"], Buffer.from("\ufeff1\n2\n", "utf16le"));
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, /convert it to UTF-8/);
});

test("a limit applies to each line", async () => {
  assert.match((await daemon.run(["repl", "--timeout", "50ms"], FOREVER)).stderr, /^TIMEOUT[^]*state was reset/);
});

test("a missing profile or daemon is told before any input", async () => {
  const profile = await daemon.spawn("repl", "--profile", "nope").ended;
  assert.equal(profile.status, 1);
  assert.match(profile.stderr, /NOT_FOUND.*nope/);
  assert.equal((await new ControlledDaemon().spawn("repl").ended).status, 3);
});

test("a session that has gone is replaced, with a note", async () => {
  const repl = daemon.spawn("repl");
  repl.stdin.write("const a = 1\n");
  await until(() => repl.output.stdout);
  await daemon.call("session.kill", { session: (await daemon.sessions())[0].session });
  repl.stdin.end("typeof a\n");
  const { stdout, stderr } = await repl.ended;
  assert.equal(stdout, 'null\n"undefined"\n');
  assert.match(stderr, /a new one was opened/);
});

test("on a pipe, Ctrl-C ends the repl and its session", async () => {
  const repl = daemon.spawn("repl");
  repl.stdin.write(`${FOREVER}\n1\n`);
  await daemon.runningJob();
  repl.kill("SIGINT");
  assert.partialDeepStrictEqual(await repl.ended, { signal: "SIGINT", stdout: "" });
  assert.deepEqual(await daemon.sessions(), []);
});

test("on a pipe, --values text shows values as Node does, and .exit leaves", async () => {
  const ended = await daemon.run(
    ["repl", "--values", "text"],
    "undefined\nNaN\n({ exit: 1 / 0 }\n.exit\n)\n.exit\n1\n",
  );
  assert.partialDeepStrictEqual(ended, { status: 0, stdout: "undefined\nNaN\nInfinity\n" });
});

test("a private daemon serves where there is none, and leaves nothing", withoutInstalledDaemon, async () => {
  const folder = newFolder();
  const repl = start(sandboxctl, ["repl"], { XDG_RUNTIME_DIR: folder, TMPDIR: folder });
  repl.stdin.end("let a = 6\na * 7\n");
  assert.partialDeepStrictEqual(await repl.ended, { status: 0, stdout: "null\n42\n" });
  assert.deepEqual(readdirSync(folder), []);
});
