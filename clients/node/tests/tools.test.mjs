import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { test } from "node:test";
import { withSignal } from "sandboxd";
import { latch, startDaemon } from "./support/daemon.mjs";
import { fakeDaemon, lineOf, success } from "./support/stand_ins.mjs";

const daemon = await startDaemon({ settings: ["pool.max_active=4"] });
const sandbox = daemon.client();
const run = (code, tools, options) => sandbox.run(code, null, { tools, ...options });
const failureOf = (tool) =>
  run("await tools.tool().catch(({ message, code, data }) => ({ message, code, data }))", { tool });
const throwing = (thrown) => () => Promise.reject(thrown);

test("a tool gets exactly the script's arguments, and tags work both ways", async () => {
  let given;
  const echo = (...args) => (given = args);
  const expected = [Buffer.of(1), 2n ** 70n, { $bytes: "x" }];
  assert.deepEqual(await run("tools.echo(Uint8Array.of(1), 2n ** 70n, { $bytes: 'x' })", { echo }), expected);
  assert.deepEqual(given, expected);
  assert.equal(await run("await tools.nothing() === null", { nothing() {} }), true);
});

test("nested objects give dotted names, and are their functions' `this`", async () => {
  const files = {
    read: (path) => `<${path}>`,
    readTwice(path) {
      return this.read(path).repeat(2);
    },
  };
  assert.equal(await run("tools.disk.files.readTwice('a')", { disk: { files }, unset: undefined }), "<a><a>");
});

test("calls are open together", async () => {
  const [first, second] = [latch(), latch()];
  const tools = { a: () => (first.resolve("from a"), second), b: () => (second.resolve("from b"), first) };
  assert.deepEqual(await run("Promise.all([tools.a(), tools.b()])", tools), ["from b", "from a"]);
});

test("jobs that use one name each get their own tool, which may run a job itself", async () => {
  const jobs = [1, 2].map((number) => run("tools.own()", { own: () => sandbox.run("data * 10", number) }));
  assert.deepEqual(await Promise.all(jobs), [10, 20]);
});

test("tools and events run in their own caller's async context, not in that of whoever connected", async () => {
  const user = new AsyncLocalStorage();
  const shared = daemon.client();
  for (const name of ["ada", "alan"]) {
    let heard;
    const options = { tools: { who: () => user.getStore() }, onEvent: () => (heard = user.getStore()) };
    assert.deepEqual(
      [await user.run(name, () => shared.run("console.log(); tools.who()", null, options)), heard],
      [name, name],
    );
  }
});

test("a tool's error gives the script its message, code and data", async () => {
  const error = Object.assign(new Error("No such user"), { code: "ENOENT", data: { id: 2n ** 70n } });
  assert.deepEqual(await failureOf(throwing(error)), { message: "No such user", code: "ENOENT", data: error.data });
  assert.deepEqual(await failureOf(throwing("plain")), { message: "plain" });
  assert.deepEqual(await failureOf(throwing(Object.create(null))), { message: "an error without a message" });
  assert.deepEqual(await failureOf(throwing({ message: "m", code: -32601 })), { message: "m", code: "-32601" });
  assert.match(
    (await failureOf(throwing({ message: "m", data: [NaN] }))).message,
    /^m \(error\.data\[0\] cannot be sent/,
  );
});

test("an answer that cannot be sent rejects in the script", async () => {
  const { code, message } = await failureOf(() => ({ rows: [() => {}] }));
  assert.equal(code, "INVALID_DATA");
  assert.match(message, /^\(the answer of tool\)\.rows\[0\] cannot be sent/);
});

test("tools that are not functions in plain objects are refused by name", async () => {
  const cycle = {};
  cycle.again = cycle;
  for (const [tools, message] of [
    [["search"], "tools must be a plain object of functions."],
    [{ db: { key: "secret" } }, "tools.db.key must be a function or a plain object of functions."],
    [{ db: new (class {})() }, "tools.db must be a function or a plain object of functions."],
    [{ "a.b"() {}, a: { b() {} } }, "tools.a.b is given twice."],
    [cycle, "tools.again contains itself."],
  ]) {
    await assert.rejects(run("1", tools), { code: "INVALID_REQUEST", message });
  }
});

test("a tool's signal aborts when its job ends without it, and only then", async () => {
  const signals = {};
  const keep = (name, answer) => withSignal((signal) => ((signals[name] = signal), answer(signal)));
  const tools = { slow: keep("slow", (signal) => once(signal, "abort")), quick: keep("quick", () => "quick") };
  assert.equal(await run("Promise.race([tools.slow(), tools.quick()])", tools), "quick");
  assert.deepEqual([signals.slow.aborted, signals.quick.aborted], [true, false]);
});

test("a tool's signal aborts when the job is cancelled, and when the client closes", async () => {
  const controller = new AbortController();
  const closing = daemon.client();
  for (const [client, end, options] of [
    [sandbox, () => controller.abort(), { signal: controller.signal }],
    [closing, () => closing.close()],
  ]) {
    let ended;
    const wait = withSignal((signal) => ((ended = once(signal, "abort")), end(), ended));
    await assert.rejects(client.run("tools.wait()", null, { tools: { wait }, ...options }), { code: "ABORTED" });
    assert.equal((await ended)[0].type, "abort");
  }
});

test("tool.cancel aborts its one call at once, which is then not answered", async (t) => {
  const { sandbox: client } = await fakeDaemon(t, ({ id, method, result }, peer) => {
    if (!method) return void peer.write(lineOf({ id: 1, result: success([id, result]) }));
    const call = (callId) => lineOf({ id: callId, method: "tool", params: { job: id, name: "look", args: [] } });
    peer.write(call("c1") + lineOf({ method: "tool.cancel", params: { id: "c1" } }) + call("c2"));
  });
  const signals = [];
  const look = withSignal((signal) => (signals.push(signal), signals.map(({ aborted }) => aborted)));
  assert.deepEqual(await client.run("1", null, { tools: { look } }), ["c2", [true, false]]);
});

test("a tool with a signal gets its arguments after it, also when called directly", async () => {
  const add = withSignal((signal, a, b) => !signal.aborted && a + b);
  assert.deepEqual([await run("tools.add(1, 2)", { add }), add(3, 4)], [3, 7]);
});
