import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { tool } from "sandboxd";
import { latch, startDaemon } from "./support/daemon.mjs";

const daemon = await startDaemon({ settings: ["pool.max_active=4"] });
const sandbox = daemon.client();

const inputSchema = {
  type: "object",
  properties: {
    to: { type: "string" },
    lines: { type: "array", items: { properties: { cents: { type: "integer" } } } },
  },
  required: ["to"],
  additionalProperties: false,
};

/** A tool, and the inputs that reached it. */
function payment(more) {
  const paid = [];
  const execute = (input) => (paid.push(input), "paid");
  return { paid, tools: { bank: { pay: tool({ description: "Pays a bill.", inputSchema, execute, ...more }) } } };
}

/** Gives what each call resolves or rejects with. */
const calls = (argumentLists, options) =>
  sandbox.run(
    "Promise.all(data.map(args => tools.bank.pay(...args).catch(({ code, message, data }) => ({ code, message, data }))))",
    argumentLists,
    options,
  );

test("a bad call rejects in the script and names the field, and the handler never sees it", async () => {
  const { paid, tools } = payment();
  const wrong = { to: "Ada", lines: [{ cents: 1 }, { cents: "2" }] };
  const [good, bad, ...others] = await calls(
    [[{ to: "Ada" }], [wrong], [], [{ to: "Ada", "c c": 1 }], ["Ada"], [{ to: "Ada" }, 5]],
    { tools },
  );
  assert.deepEqual([good, paid], ["paid", [{ to: "Ada" }]]);
  assert.deepEqual(bad, {
    code: "INVALID_ARGUMENTS",
    message: 'Invalid arguments for the tool "bank.pay": lines[1].cents: expected an integer, not a string',
    data: { issues: [{ path: ["lines", 1, "cents"], message: "expected an integer, not a string" }] },
  });
  assert.deepEqual(
    others.map(({ message }) => message.split('pay": ')[1]),
    [
      "to: required",
      '["c c"]: unknown field (the fields are: to, lines)',
      "expected an object, not a string",
      "expected one argument, not 2",
    ],
  );
});

test("a definition that would let calls through unchecked is refused", async () => {
  const execute = () => {};
  assert.throws(() => tool({ execute, needApproval: true }), /no "needApproval"/);
  assert.throws(() => tool({ execute, needsApproval: "yes" }), /"needsApproval" must be/);
  assert.throws(() => tool({ execute, inputSchema: new (class Schema {})() }), /JSON Schema or a Standard Schema/);
  assert.throws(() => tool(Object.assign(Object.create({ needsApproval: true }), { execute })), /plain object/);
  assert.throws(() => tool({ inputSchema }), /"execute"/);
  await assert.rejects(calls([], { tools: { pay: { execute, inputSchema } } }), { message: /tools\.pay .* tool\(\)/ });
  await assert.rejects(calls([], { tools: payment({ needsApproval: true }).tools }), {
    code: "INVALID_REQUEST",
    message: /tools\.bank\.pay needs approval/,
  });
});

test("only a plain yes lets a call run, and nobody is asked about a bad or an exempt one", async () => {
  const { paid, tools } = payment({ needsApproval: async ({ to }) => to !== "exempt" });
  const answers = { yes: true, object: { approved: true }, no: { approved: false, reason: "Too dear." }, word: "no" };
  const asked = [];
  const approve = async ({ name, input }) => {
    asked.push(`${name} ${input.to}`);
    if (input.to === "throws") throw new Error("Nobody is there.");
    return answers[input.to];
  };
  const names = ["yes", "object", "exempt", "no", "word", "silent", "throws", 7];
  const results = await calls(
    names.map((to) => [{ to }]),
    { tools, approve },
  );
  assert.deepEqual(
    results.map((result) => result.code ?? result.message ?? result),
    ["paid", "paid", "paid", "NOT_APPROVED", "NOT_APPROVED", "NOT_APPROVED", "Nobody is there.", "INVALID_ARGUMENTS"],
  );
  assert.match(results[3].message, /Too dear/);
  assert.deepEqual(paid.map(({ to }) => to).sort(), ["exempt", "object", "yes"]);
  assert.deepEqual(
    asked.sort(),
    ["no", "object", "silent", "throws", "word", "yes"].map((to) => `bank.pay ${to}`),
  );
});

test("a question that outlasts approvalWaitMs is withdrawn, and a late yes runs nothing", async () => {
  const { paid, tools } = payment({ needsApproval: true });
  const withdrawn = latch();
  const approve = ({ signal }) => once(signal, "abort").then(() => (withdrawn.resolve(), true));
  const [{ code }] = await calls([[{ to: "Ada" }]], { tools, approve, limits: { approvalWaitMs: 200 } });
  await withdrawn;
  await sandbox.status();
  assert.deepEqual([code, paid], ["APPROVAL_TIMEOUT", []]);
});

test("a call whose job ends while its argument is checked does not run", async () => {
  const [checking, checked] = [latch(), latch()];
  const validate = (value) => (checking.resolve(), checked.then(() => ({ value })));
  const { paid, tools } = payment({ inputSchema: { "~standard": { vendor: "test", validate } } });
  await sandbox.run("tools.bank.pay({}); await tools.wait(); 1", null, { tools: { ...tools, wait: () => checking } });
  checked.resolve();
  await sandbox.status();
  assert.deepEqual(paid, []);
});

test("describe declares the tools in the job's language", async () => {
  const tools = { ...payment({ outputSchema: { type: "string" } }).tools, plain() {} };
  const { declarations, prompt } = await sandbox.describe({ tools });
  for (const words of [/Pays a bill\./, /to: string/, /Promise<string>/, /plain/]) assert.match(declarations, words);
  assert.ok(prompt.includes(declarations.trim()));
});

test("hundreds of tools are searched in place of being declared", async () => {
  const filler = (number) => tool({ description: `Reads the gauge ${number}.`, inputSchema, execute() {} });
  const tools = {
    ...Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`gauge${n}`, filler(n)])),
    ...payment().tools,
  };
  const { needsSearch, prompt } = await sandbox.describe({ tools, toolSearch: "find_tools" });
  assert.deepEqual([needsSearch, prompt.includes("find_tools"), prompt.includes("Pays a bill")], [true, true, false]);
  const found = await sandbox.searchTools("pay bills", { tools, limit: 2 });
  assert.equal(found.matches[0], "bank.pay");
  assert.match(found.prompt, /to: string/);
});
