// When a job ends, and what it says of the work that it cuts off.

import assert from "node:assert/strict";
import { test } from "node:test";
import { printsAsNode } from "./support/compare.mjs";
import { daemon, execute } from "./support/daemon.mjs";

const messagesOf = ({ logs }) => logs.map(({ message }) => message);

printsAsNode("a script with no value runs until nothing is pending", () => {
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  async function main() {
    await wait(2);
    [1, 2].forEach(async (n) => console.log("saved", n, await wait(n)));
  }
  main();
  console.log("started");
});

printsAsNode("a timer's handle is no value", () => {
  let rounds = 0;
  const timer = setInterval(() => (++rounds < 3 ? console.log(rounds) : clearInterval(timer)), 1);
  setImmediate(() => {});
});

printsAsNode("nor is what a chain of listeners gives", () => {
  require("stream")
    .Readable.from(["a", "b"])
    .on("data", console.log)
    .on("end", () => setTimeout(console.log, 1, "end"));
});

printsAsNode("a timer with unref keeps no job open, and still fires while another does", () => {
  setInterval(() => console.log("never"), 1e6).unref();
  setTimeout(() => console.log("in passing"), 1).unref();
  setTimeout(() => console.log("referenced again"), 5)
    .unref()
    .ref();
  AbortSignal.timeout(1e6);
  require("timers/promises").setTimeout(1e6, 0, { ref: false });
  console.log("started");
});

printsAsNode("ticks come before promises, and both before the next timer", () => {
  const both = (label) => {
    Promise.resolve().then(() => process.nextTick(console.log, label, "tick of a promise"));
    queueMicrotask(() => console.log(label, "microtask"));
    process.nextTick(() => process.nextTick(console.log, label, "second tick"));
  };
  setImmediate(both, "first");
  setImmediate(both, "second");
  both("main");
});

printsAsNode("beforeExit may add work, and exit comes last", () => {
  process.once("beforeExit", (status) => setTimeout(console.log, 1, "more", status));
  process.on("exit", (status) => console.log("exit", status));
});

printsAsNode("listeners may take uncaught exceptions and rejections", () => {
  process.on("uncaughtException", (error, origin) => console.log(origin, error.message));
  process.on("unhandledRejection", (reason) => console.log("rejected", reason));
  Promise.reject(7);
  setTimeout(() => {
    setTimeout(console.log, 1, "goes on");
    throw new Error("in a timer");
  });
});

test("a value ends the job at once, with a warning that counts what was dropped", async () => {
  const outcome = await execute("setTimeout(() => {}, 1e6); setInterval(() => {}, 1e6); setImmediate(() => {}); 1");
  assert.equal(outcome.value, 1);
  assert.deepEqual(
    outcome.logs.map(({ level }) => level),
    ["warn"],
  );
  assert.match(outcome.logs[0].message, /dropped 2 pending timers and 1 pending callback\./);
});

test("there is no warning where nothing was dropped", async () => {
  const code =
    "clearTimeout(setTimeout(() => {}, 1e6)); setTimeout(() => {}, 1e6).unref(); process.nextTick(console.log, 'tick'); 1";
  assert.deepEqual(messagesOf(await execute(code)), ["tick"]);
});

test("a value cuts off no chain of promises in silence", async () => {
  const chain = (links, last) => `(async () => { for (let n = 0; n < ${links}; n++) await n; ${last} })(); 1`;
  for (const place of [{}, await daemon.call("session.open")]) {
    const logOf = async (code) => {
      const outcome = await execute(code, place);
      assert.equal(outcome.value, 1);
      return messagesOf(outcome).join();
    };
    assert.equal(await logOf(chain(50, "console.log('done')")), "done");
    assert.match(await logOf(chain(50, "setTimeout(() => {}, 1e6)")), /dropped 1 pending timer/);
    assert.match(await logOf(chain(Infinity, "")), /dropped promise callbacks that were still running\./);
    assert.match(await logOf("const spin = () => Promise.resolve().then(spin); spin(); 1"), /still running/);
    assert.match(await logOf(`async () => { ${chain(Infinity, "").replace(/1$/, "return 1")} }`), /still running/);
    assert.equal(await logOf("await Promise.race([1, 2].map(async (n) => n))"), "");
  }
});

test("null is a value", async () => {
  assert.match(messagesOf(await execute("setTimeout(() => {}, 1e6); null")).join(), /1 pending timer/);
});

test("after the script is done, a rejection is a warning and an exception fails the job", async () => {
  const rejected = await execute("setTimeout(async () => { throw new Error('late') })");
  assert.deepEqual([rejected.ok, rejected.value], [true, null]);
  assert.match(rejected.logs[0].message, /^Unhandled rejection: Error: late/);
  const { error } = await execute("setTimeout(() => {\n throw new Error('late') })");
  assert.deepEqual([error.code, error.message, error.line], ["RUNTIME", "late", 2]);
});

test("exit listeners hear of an uncaught exception, and cannot hide it by throwing", async () => {
  const outcome = await execute("process.on('exit', (status) => { console.log(status); throw 2 }); null.first");
  assert.deepEqual(messagesOf(outcome), ["1"]);
  assert.match(outcome.error.message, /first/);
});

for (const [where, open] of Object.entries({ "a job": () => ({}), "a session": () => daemon.call("session.open") })) {
  test(`process.exit ends ${where} there and then`, async () => {
    const place = await open();
    const well = await execute(
      `setTimeout(() => {}, 1e6); process.stdout.write("partial");
      try { process.exit(0) } catch { console.log("caught") } finally { console.log("finally") } 1`,
      place,
    );
    assert.deepEqual([well.ok, well.value, well.logs.length, well.logs[0].message], [true, null, 2, "partial"]);
    assert.match(well.logs[1].message, /^process\.exit .* 1 pending timer/);
    for (const code of ["setTimeout(process.exit, 1, 3)", "process.exitCode = 3; undefined"]) {
      const { error } = await execute(code, place);
      assert.deepEqual([error.code, error.message], ["RUNTIME", "The script exited with status 3."]);
    }
    assert.equal((await execute("process.exitCode ?? 'fresh'", place)).value, "fresh");
  });
}

test("waiting ends a job with no value well at its limit, and a session keeps its variables", async () => {
  const limits = { timeoutMs: 200 };
  for (const place of [{}, await daemon.call("session.open")]) {
    for (const code of ["setTimeout(() => {}, 1e6)", "setInterval(() => {}, 1)"]) {
      const outcome = await execute(`var kept = 1; ${code}`, { ...place, limits });
      assert.deepEqual([outcome.error, outcome.value], [undefined, null]);
      assert.match(messagesOf(outcome).join(), /time limit, and dropped 1 pending timer/);
    }
    if (place.session) assert.equal((await execute("kept", place)).value, 1);
  }
});

test("computing, or awaiting a value, is still a TIMEOUT", async () => {
  for (const code of ["setTimeout(() => { for (;;); })", "await new Promise((wake) => setTimeout(wake, 1e6))"]) {
    assert.equal((await execute(code, { limits: { timeoutMs: 100 } })).error.code, "TIMEOUT");
  }
});

test("a session's job can await what the one before it started", async () => {
  const session = await daemon.call("session.open");
  await execute("const slow = new Promise((resolve) => setTimeout(resolve, 20, 9));", session);
  assert.equal((await execute("await slow", session)).value, 9);
});
