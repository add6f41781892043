import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { connectAgent } from "./support/agent.mjs";
import { newFolder, until } from "../support/processes.mjs";
import { CALLER, ControlledDaemon, FOREVER } from "./support/daemon.mjs";

const persistent = newFolder();
const daemon = await new ControlledDaemon().start(
  `workspaces.notes.path=${persistent}`,
  `workspaces.notes.users=["${CALLER}"]`,
  "workspaces.notes.writable=true",
);
const write = (text) => `require("fs").writeFileSync("a.txt", "${text}")`;
const READ = 'require("fs").readFileSync("a.txt", "utf8")';

test("calls that are sent together share one session, in order", async (t) => {
  const { run } = await connectAgent(t, daemon, "--session");
  const answers = await Promise.all(
    ["const seen = []", "seen.push(1)", "seen.push(2)", "seen"].map((code) => run(code)),
  );
  assert.deepEqual(answers.at(-1).blocks, ["[1,2]"]);
  assert.equal((await daemon.sessions()).length, 1);
});

test("an error in an earlier call's function quotes that call's line", async (t) => {
  const [declaration, use] = ["function fail() { null.a }", "const unrelated = 1; fail()"];
  const { run } = await connectAgent(t, daemon, "--session");
  await run(declaration);
  assert.match((await run(use)).text, /At line 1, column 24: function fail/);
  assert.match((await daemon.run(["repl"], `${declaration}\n${use}\n`)).stderr, / 1 \| function fail/);
});

test("a reset keeps the files, and is told once, by the call that caused it", async (t) => {
  const { run } = await connectAgent(t, daemon, "--session");
  await run(`const a = 1; ${write("kept")}`);
  const killed = run(FOREVER);
  await daemon.call("kill", { jobId: (await daemon.runningJob()).jobId });
  assert.match((await killed).text, /^ABORTED[^]*state was reset/);
  assert.deepEqual((await run(`[typeof a, ${READ}]`)).blocks, ['["undefined","kept"]']);
});

test("mcp and repl work in the persistent workspace that they name", async (t) => {
  await (await connectAgent(t, daemon, "--workspace", "notes")).run(write("lasts"));
  assert.equal(readFileSync(`${persistent}/a.txt`, "utf8"), "lasts");
  assert.equal((await daemon.run(["repl", "--workspace", "notes"], READ)).stdout, '"lasts"\n');
  const missing = await (await connectAgent(t, daemon, "--workspace", "nope")).run("1");
  assert.match(missing.text, /^NOT_FOUND.*nope[^]*Only the user can change the workspace/);
});

test("a reset by a cancelled call is told by the next, and a cancelled call that waits never runs", async (t) => {
  const { run } = await connectAgent(t, daemon, "--session");
  const [first, second] = [new AbortController(), new AbortController()];
  const cancelled = Promise.allSettled([
    run(FOREVER, { signal: first.signal }),
    run("var ran = true", { signal: second.signal }),
  ]);
  await daemon.runningJob();
  second.abort();
  first.abort();
  await cancelled;
  assert.match((await run("typeof ran")).text, /^"undefined"\nNote: the session's state was reset/);
});

test("an expired session is replaced, with a note", async (t) => {
  const { run } = await connectAgent(t, daemon, "--idle-timeout", "1s");
  await run("const a = 1");
  await until(async () => (await daemon.sessions()).length === 0);
  assert.match((await run("typeof a")).text, /^"undefined"\nNote: the session had expired/);
});

test("the server outlasts a daemon that is not there yet, dies, and comes back", async (t) => {
  const late = new ControlledDaemon();
  const { client, run } = await connectAgent(t, late, "--session");
  const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
  assert.equal((await client.listTools()).tools[0].name, "run_javascript");
  const down = await run("1");
  assert.equal(down.isError, true);
  assert.match(down.text, /^UNAVAILABLE.*is sandboxd running[^]*Fault: the sandbox's/);

  await late.start();
  assert.equal((await run("const a = 1; a")).text, "1");
  await changed;
  const cutOff = run(FOREVER);
  await late.runningJob();
  await late.stop("SIGKILL");
  assert.match((await cutOff).text, /^UNAVAILABLE: the daemon closed the connection/);
  assert.match((await run("1")).text, /sandboxd is down: start it/);

  await late.start();
  assert.match((await run("typeof a")).text, /^"undefined"\nNote: .* a new one was opened/);
});

test("sandboxctl sessions lists a session, and closes it", async () => {
  const { session } = await daemon.call("session.open", { tenant: "acme\x1b[2J" });
  await daemon.call("execute", { code: "1", session });
  const [titles, row] = (await daemon.run(["sessions"])).stdout.split("\n").map((line) => line.split(/ +/));
  const cells = Object.fromEntries(titles.map((title, at) => [title, row[at]]));
  assert.partialDeepStrictEqual(cells, { SESSION: session, STATE: "idle", JOBS: "1", TENANT: "acme\\x1b[2J" });
  assert.equal(JSON.parse((await daemon.run(["sessions", "--json"])).stdout).sessions[0].session, session);

  const close = () => daemon.run(["sessions", "--close", session]);
  assert.partialDeepStrictEqual(await close(), { status: 0, stdout: `${session} closed\n` });
  assert.deepEqual(await daemon.sessions(), []);
  const again = await close();
  assert.equal(again.status, 1);
  assert.match(again.stderr, /SESSION_NOT_FOUND/);
});
