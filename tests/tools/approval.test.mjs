import { deepEqual, equal, match, ok } from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "../support/daemon.mjs";
import { execute } from "./support/client.mjs";

const daemon = await startDaemon({ settings: ["input.max_tool_arguments=10KB", "pool.max_busy=4"] });
const tools = ["look", { name: "pay", needsApproval: true }];
const never = () => new Promise(() => {});
const echo = ({ args }) => args[0];
const yes = () => ({ approved: true });
const run = (code, approve, more) => execute(daemon, { code, tools, ...more }, { tool: echo, "tool.approve": approve });
const methodsOf = ({ heard }) => heard.map(({ method }) => method);
const CAUGHT = "await tools.pay(5).catch(({ name, code, message }) => ({ name, code, message }))";

test("the tool is called only after a yes, and other tools without a question", async () => {
  const outcome = await run("[await tools.look(1), await tools.pay({ sum: 5 })]", yes);
  deepEqual(outcome.value, [1, { sum: 5 }]);
  deepEqual(methodsOf(outcome), ["tool", "tool.approve", "tool"]);
  deepEqual(outcome.heard[1].params, { job: 1, name: "pay", args: [{ sum: 5 }] });
  equal(outcome.stats.toolCalls, 2);
  equal("approvalWaitMs" in (await run("tools.look(1)")).stats, false);
});

test("whatever is not a plain yes is a no", async () => {
  for (const answer of [{ approved: false }, { approved: "true" }, { approved: 1 }, true, null, {}]) {
    const outcome = await run(CAUGHT, () => answer);
    deepEqual(outcome.value, {
      name: "ToolError",
      code: "NOT_APPROVED",
      message: 'The call to the tool "pay" was not approved.',
    });
    deepEqual(methodsOf(outcome), ["tool.approve"]);
  }
  match((await run(CAUGHT, () => ({ approved: false, reason: "too much" }))).value.message, /approved: too much$/);
  equal((await run(CAUGHT, () => Promise.reject({ code: "BAD", message: "No." }))).value.code, "BAD");
});

test("a client that does not know the question never gets the call", async () => {
  const outcome = await run(CAUGHT, undefined, { tools: ["pay", { name: "pay", needsApproval: true }] });
  equal(outcome.error.code, "TOOL_UNAVAILABLE");
  deepEqual(methodsOf(outcome), ["tool.approve"]);
});

test("the wait is neither the script's time nor the host's, wherever the script runs", async () => {
  const { session } = await daemon.call("session.open", {});
  const reused = { isolation: "tenant", tenant: "t" };
  await run("1", yes, reused);
  const jobs = [
    ["await tools.pay(7)", {}],
    ["await tools.pay(7)", { limits: { toolWaitMs: 900 } }],
    ["await tools.pay(7)", { session }],
    ["await tools.pay(7)", reused],
    ["setInterval(() => {}, 200); await tools.pay(7)", {}],
    ["await tools.pay(7)", { language: "python" }],
    ["await tools.pay(7)", { language: "python", ...reused }],
    ["tools pay 7", { language: "shell" }],
  ];
  const slowly = () => sleep(1500).then(yes);
  const check = async ([code, more]) => {
    const { value, error, stats } = await run(code, slowly, { ...more, limits: { timeoutMs: 1000, ...more.limits } });
    equal(error, undefined, code);
    equal(Number(value.stdout ?? value), 7);
    ok(stats.approvalWaitMs > stats.wallMs && stats.approvalWaitMs > stats.toolWaitMs, JSON.stringify(stats));
  };
  await Promise.all(jobs.map(check));
});

test("the wait does not use up the host's allowance for delay", async () => {
  const strict = await startDaemon({ settings: ["pool.queue_timeout=2s"] });
  const handlers = { tool: echo, "tool.approve": () => sleep(3000).then(yes) };
  const { value, stats } = await execute(strict, { code: "tools.pay(7)", tools }, handlers);
  equal(value, 7);
  ok(stats.queueMs < stats.approvalWaitMs);
});

test("computing while a question is open, and the tool's own time, still count", async () => {
  const limits = { timeoutMs: 200, cpuMs: 60_000 };
  const computing = await run("tools.pay(1); for (;;);", never, { limits });
  deepEqual([computing.error.code, computing.error.retryable], ["TIMEOUT", false]);
  const waiting = await execute(daemon, { code: "tools.pay(1)", tools, limits }, { tool: never, "tool.approve": yes });
  equal(waiting.error.code, "TIMEOUT");
  deepEqual(methodsOf(waiting), ["tool.approve", "tool", "tool.cancel"]);
  equal(waiting.heard[2].params.id, waiting.heard[1].id);
});

test("at approvalWaitMs the open questions are withdrawn, no more are asked, and the script goes on", async () => {
  const code = `const pay = () => tools.pay(1).catch((error) => error.code);
    [...(await Promise.all([pay(), pay()])), await pay(), await tools.look(2)]`;
  const outcome = await run(code, never, { limits: { approvalWaitMs: 500 } });
  deepEqual(outcome.value, ["APPROVAL_TIMEOUT", "APPROVAL_TIMEOUT", "APPROVAL_TIMEOUT", 2]);
  const idsOf = (method) =>
    outcome.heard.filter((each) => each.method === method).map((each) => each.id ?? each.params.id);
  deepEqual(idsOf("tool.cancel"), idsOf("tool.approve"));
});

test("approvalWaitMs is for the whole job", async () => {
  const code = "for (let paid = 0; paid < 10; paid++) await tools.pay(1)";
  const { error } = await run(code, () => sleep(100).then(yes), { limits: { approvalWaitMs: 350 } });
  match(error.message, /approvalWaitMs allows, which is 350 ms/);
});

test("a question that is open when the job ends is withdrawn", async () => {
  const outcome = await run("tools.pay(1); return 2", never);
  deepEqual(methodsOf(outcome), ["tool.approve", "tool.cancel"]);
  match(outcome.logs.at(-1).message, /before the tool "pay" was approved/);
});

test("the arguments and the number of the calls that wait are bounded", async () => {
  const lastOf = (count, size) => `const calls = Array.from({ length: ${count} }, () => tools.pay("x".repeat(${size})));
    calls.at(-1).catch((error) => error.code)`;
  const limits = { approvalWaitMs: 5000, maxToolCalls: 2000, maxLogBytes: 0 };
  equal((await run(lastOf(2, 6000), never, { limits })).value, "APPROVAL_BACKLOG");
  equal((await run(lastOf(1001, 0), never, { limits })).value, "APPROVAL_BACKLOG");
  equal((await run("for (const n of [1, 2, 3]) await tools.pay('x'.repeat(6000)); 1", yes)).value, 1);
});

test("a shell script lists and calls tools, and is told why a call failed", async () => {
  const code = `tools
    tools look '{"é": [1,
      2]}' | jq -c .
    echo '"Zoë"' | tools look -
    tools pay 1; echo $?
    tools look oops; echo $?
    tools absent; echo $?`;
  const { value } = await run(code, () => ({ approved: false }), { language: "shell" });
  equal(value.stdout, 'look\npay\n{"é":[1,2]}\n"Zoë"\n1\n2\n1\n');
  match(value.stderr, /not approved.\n.*argument 1 of look must be JSON.*\n.*does not have the tool "absent"/);
});
