import assert from "node:assert/strict";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { inspect } from "node:util";
import { newFolder } from "../support/processes.mjs";
import { ControlledDaemon, FOREVER } from "./support/daemon.mjs";
import { openTerminal } from "./support/terminal.mjs";

const daemon = await new ControlledDaemon().start();
const [UP, LEFT, DELETE] = ["\x1b[A", "\x1b[D", "\x1b[3~"];

async function leave({ type, ended }, keys = "\x04") {
  await type(keys, /status 0\n.+\n/);
  const lines = (await ended).stdout.trimEnd().split("\r\n");
  assert.equal(lines.at(-1), lines[0], "the terminal's modes are as they were");
}

test("values are shown as Node shows them", async () => {
  const terminal = await openTerminal(daemon);
  for (const code of [
    ...["undefined", "null", "NaN", "1/0", "-0", "10n ** 20n", "'null'", "Symbol('s')", "/a/g", "new Date(0)"],
    ...["x => x", "[undefined, , 1]", "new Map([[1, new Set([2])]])", "new Uint8Array(2)", "new (class A { b = 1 })"],
    ...["{ a: 1 }", "{ a: 1, b: { c: { d: { e: 2 } } } }", "(a => (a.self = a))({})", "Array(30).fill('long text')"],
  ]) {
    assert.equal(await terminal.enter(code), inspect((0, eval)(`(${code})`)), code);
  }
  assert.equal(await terminal.enter("const a = 1"), "undefined");
  assert.equal(await terminal.enter("({ [Symbol.for('nodejs.util.inspect.custom')]: () => '\\x1b[2J' })"), "\\x1b[2J");
  await leave(terminal);
});

test("lines are edited, recalled and searched, in this run and the next", async () => {
  const home = newFolder();
  const [first, second] = [await openTerminal(daemon, { home }), await openTerminal(daemon, { home })];
  assert.equal(await first.enter(`'é😀c'${LEFT}${LEFT}\x7fb`), "'ébc'");
  assert.equal(await first.enter(`x2 * 3 junk\x17\x01${DELETE}1`), "36");
  assert.equal(await first.enter(UP + UP), "'ébc'");
  assert.equal(await second.enter("'other'"), "'other'");
  await leave(first);
  await leave(second);
  assert.equal(statSync(`${home}/.local/state/sandboxctl/history-v1/javascript`).mode & 0o777, 0o600);

  const next = await openTerminal(daemon, { home });
  assert.equal(await next.enter(UP + UP), "'ébc'");
  await next.type("\x1212 *", /12 \* 3/);
  await next.type("\r", /\n36\n> $/);
  await leave(next);
});

test("--no-history keeps nothing, and a history that cannot be saved stops nothing", async () => {
  const home = newFolder();
  const forgetful = await openTerminal(daemon, { home, flags: "--no-history --values json" });
  assert.equal(await forgetful.enter("'a'"), '"a"');
  await leave(forgetful);
  assert.equal(existsSync(`${home}/.local`), false);

  writeFileSync(`${home}/.local`, "");
  const blocked = await openTerminal(daemon, { home });
  assert.match(await blocked.enter("1"), /will not be kept.*\n1$/);
  assert.equal(await blocked.enter("2"), "2");
  await leave(blocked);
});

test("an entry spans lines until it is complete, blank, broken off or interrupted", async () => {
  const terminal = await openTerminal(daemon);
  const { type, enter } = terminal;
  await type("function f() {\r\treturn 6 * 7\r}\rf()\r", /undefined\n[^]*\n42\n> $/);
  await type("[1,\r", /\.\.\. $/);
  assert.match(await enter(""), /Unexpected end of input/);
  await type("[1,\r", /\.\.\. $/);
  await type(".break\r", /\n> $/);
  await type("[1,\r", /\.\.\. $/);
  await type("half", /half/);
  await type("\x03", /\n> $/);
  assert.equal(await enter("f()"), "42");
  await type(`console.log(f() + 1); ${FOREVER}\r`, /43\n/);
  await type("\x03", /ABORTED[^]*state was reset.*\n> $/);
  assert.equal(await enter("typeof f"), "'undefined'");
  assert.match(await enter(".help"), /\.break.*\n\.exit/);
  assert.match(await enter(".halp"), /no command \.halp/);
  assert.equal(await enter(".5"), "0.5");
  await leave(terminal, ".exit\r");
  assert.deepEqual(await daemon.sessions(), []);
});
