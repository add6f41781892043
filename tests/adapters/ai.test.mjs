import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { generateText, isStepCount, jsonSchema, tool, zodSchema } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { codeTool, sandboxSession, searchTool } from "../../clients/node/src/adapters/ai/index.js";
import { latch, newFolder, newSocketPath, startDaemon, until } from "../../clients/node/tests/support/daemon.mjs";

const linked = newFolder();
const workspace = [`workspaces.linked.path=${linked}`, `workspaces.linked.users=${process.getuid()}`];
const daemon = await startDaemon({ settings: workspace, remote: false });
const sandbox = daemon.client();
const shell = await sandboxSession(sandbox);

/** Lets a model make each `[tool, input]` in turn. Gives the tools that it was shown, and the answers that it got. */
async function converse(calls, options) {
  const usage = { inputTokens: {}, outputTokens: {} };
  const step = (unified, part) => ({ content: [part], finishReason: { unified }, usage, warnings: [] });
  const steps = calls.map(([toolName, input], number) =>
    step("tool-calls", { type: "tool-call", toolCallId: `call${number}`, toolName, input: JSON.stringify(input) }),
  );
  const model = new MockLanguageModelV4({ doGenerate: [...steps, step("stop", { type: "text", text: "Done." })] });
  await generateText({ model, prompt: "Go.", stopWhen: isStepCount(10), ...options });
  const { prompt, tools } = JSON.parse(JSON.stringify(model.doGenerateCalls.at(-1)));
  const answers = prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output.value);
  return { shown: Object.fromEntries(tools.map((shown) => [shown.name, JSON.stringify(shown)])), answers };
}

const run = (code) => ["code", { code }];
const weather = tool({
  description: "Gives the temperature.",
  inputSchema: z.object({ city: z.string(), unit: z.enum(["C", "F"]).default("C") }),
  execute: ({ city, unit }) => `9${unit} in ${city}`,
});

test("a model reads the declarations, mends its code from the error, and gets JSON", async () => {
  const { shown, answers } = await converse(
    [
      run("\nawait tools.weather({ city: 7 })"),
      run("console.warn('hi'); [await tools.weather({ city: 'Oslo' }), 2n ** 70n, Uint8Array.of(1)]"),
      ["code", {}],
    ],
    { tools: { code: codeTool(sandbox, { tools: { weather }, limits: { timeoutMs: 54_321 } }) } },
  );
  for (const words of [/Gives the temperature/, /city: string/, /54,?321/]) assert.match(shown.code, words);
  assert.deepEqual([answers[0].ok, answers[0].error.line], [false, 2]);
  assert.match(answers[0].error.message, /"weather": city: .*expected string/);
  const value = ["9C in Oslo", "1180591620717411303424", { $bytes: "AQ==" }];
  assert.deepEqual(answers[1], { ok: true, value, logs: [{ level: "warn", message: "hi" }] });
  assert.match(answers[2], /code must be a string/);
});

test("as a tool caller it has the tools routed to it, and no others", async () => {
  const code = codeTool(sandbox);
  assert.ok(!Object.keys(code).includes("experimental_toolCaller"));
  const { shown, answers } = await converse([run("[Object.keys(tools), await tools.weather({ city: 'Rome' })]")], {
    tools: { code, weather, direct: weather },
    experimental_toolCallers: { weather: ["code"] },
  });
  assert.deepEqual(Object.keys(shown), ["code", "direct"]);
  assert.match(shown.code, /city: string/);
  assert.deepEqual(answers[0].value, [["weather"], "9C in Rome"]);
});

test("each of the SDK's kinds of schema is declared and enforced, and a stream gives its last value", async () => {
  const execute = async function* ({ n }) {
    yield* ["working", n];
  };
  const plain = { type: "object", properties: { n: { type: "number" } } };
  const schemas = {
    json: jsonSchema(plain),
    promised: jsonSchema(Promise.resolve(plain)),
    lazy: () => zodSchema(z.object({ n: z.number() })),
    zod3: zodSchema(z3.object({ n: z3.number() })),
  };
  const tools = Object.fromEntries(
    Object.entries(schemas).map(([name, inputSchema]) => [name, tool({ inputSchema, execute })]),
  );
  const code = `Promise.all(Object.values(tools).map(async (call) =>
    [await call({ n: 1 }), await call({ n: "1" }).catch((error) => error.data.issues[0].path)]))`;
  const { shown, answers } = await converse([run(code)], { tools: { code: codeTool(sandbox, { tools }) } });
  assert.equal(shown.code.match(/n\??: number/g).length, 4);
  assert.deepEqual(answers[0].value, Array(4).fill([1, ["n"]]));
});

test("needsApproval is honoured: by approve, and without it by a refusal", async () => {
  const code = "Promise.all([1, 50, 500].map((sum) => tools.pay({ sum }).catch((error) => error.code)))";
  for (const [approve, expected] of [
    [undefined, [1, "NOT_APPROVED", "NOT_APPROVED"]],
    [({ input }) => input.sum < 100, [1, 50, "NOT_APPROVED"]],
  ]) {
    const pay = tool({
      inputSchema: z.object({ sum: z.number() }),
      needsApproval: ({ sum }, { messages }) => messages.length > 0 && sum > 10,
      execute: ({ sum }) => sum,
    });
    const { answers } = await converse([run(code)], {
      tools: { code: codeTool(sandbox, { approve }), pay },
      experimental_toolCallers: { pay: ["code"] },
    });
    assert.deepEqual(answers[0].value, expected);
  }
});

test("a tool gets an id of its own, and the code tool's context if that fits its schema", async () => {
  const who = tool({
    inputSchema: z.object({}),
    contextSchema: z.object({ user: z.string() }),
    execute: (_, { toolCallId, context }) => [toolCallId, context.user],
  });
  const tools = { code: codeTool(sandbox, { tools: { who } }) };
  const calls = [run("[await tools.who(), await tools.who()]")];
  const { answers } = await converse(calls, { tools, toolsContext: { code: { user: "ada" } } });
  assert.deepEqual(answers[0].value, [
    ["call0:1", "ada"],
    ["call0:2", "ada"],
  ]);
  assert.match((await converse(calls, { tools })).answers[0].error.message, /context that does not fit/);
});

test("aborting the generation ends the job and its tool", async () => {
  const [controller, ended] = [new AbortController(), latch()];
  const execute = (_, { abortSignal }) => (ended.resolve(once(abortSignal, "abort")), controller.abort(), latch());
  const code = codeTool(sandbox, { tools: { wait: tool({ inputSchema: z.object({}), execute }) } });
  await assert.rejects(converse([run("tools.wait()")], { tools: { code }, abortSignal: controller.signal }));
  await ended;
  assert.deepEqual((await daemon.call("jobs")).jobs, []);
});

test("a fault of the sandbox or its set-up is thrown, and is no result", async () => {
  const missing = codeTool(daemon.client({ socket: newSocketPath(), retries: 0 }));
  await assert.rejects(converse([], { tools: { missing } }), { code: "UNAVAILABLE" });
  await assert.rejects(missing.execute({ code: "1" }), { code: "UNAVAILABLE" });
  await assert.rejects(codeTool(sandbox, { profile: "none" }).execute({ code: "1" }), { code: "NOT_FOUND" });
});

test("with hundreds of tools a model searches, and a session keeps its variables", async () => {
  const gauges = Array.from({ length: 300 }, (_, n) => [`gauge${n}`, { ...weather, description: `Reads gauge ${n}.` }]);
  const tools = { ...Object.fromEntries(gauges), weather };
  await using session = await sandbox.session();
  const { shown, answers } = await converse(
    [["find", { query: "temperature" }], run("const found = await tools.weather({ city: 'Bonn' })"), run("found")],
    {
      tools: { code: codeTool(sandbox, { tools, session, toolSearch: "find" }), find: searchTool(sandbox, { tools }) },
    },
  );
  assert.doesNotMatch(shown.code, /city: string/);
  assert.match(answers[0], /Gives the temperature[^]*city: string/);
  assert.equal(answers[2].value, "9C in Bonn");
});

test("a tool runs commands in the sandbox session, and each starts afresh on the same files", async () => {
  const bash = tool({
    inputSchema: z.object({ command: z.string(), workingDirectory: z.string().optional() }),
    execute: (input, { experimental_sandbox }) => experimental_sandbox.run(input),
  });
  const commands = [
    { command: `mkdir "it's" && cd "it's"; export A=1; cat <<EOF >a.txt\none\nEOF\necho oops >&2; exit 3 # end` },
    { command: 'pwd; echo "[$A]"' },
    { command: "cat a.txt", workingDirectory: "it's" },
    { command: "echo ran", workingDirectory: "/missing" },
    { command: "echo )" },
  ];
  const { answers } = await converse(
    commands.map((input) => ["bash", input]),
    { tools: { bash }, experimental_sandbox: shell },
  );
  assert.deepEqual(answers[0], { stdout: "", stderr: "oops\n", exitCode: 3 });
  assert.deepEqual(
    answers.slice(1).map(({ stdout, exitCode }) => [stdout, exitCode > 0]),
    [
      ["/\n[]\n", false],
      ["one\n", false],
      ["", true],
      ["", true],
    ],
  );
  assert.match(shell.description, /\bjq\b/);
  assert.deepEqual(await shell.run({ command: "cat; echo $B$B", env: { B: "ab" }, maxOutputLength: 3 }), {
    exitCode: 0,
    stdout: "aba",
    stderr: "",
    stdoutLength: 5,
    stderrLength: 0,
  });
});

test("the session's files are the shell's, by absolute and relative paths", async () => {
  await shell.writeTextFile({ path: "/notes/a.txt", content: "é\ntwo\nthree", encoding: "latin1" });
  assert.equal(await shell.readTextFile({ path: "notes/a.txt", encoding: "latin1", endLine: 2 }), "é\ntwo");
  assert.equal(await shell.readTextFile({ path: "../notes/a.txt", startLine: 3, endLine: 9 }), "three");
  assert.equal((await shell.run({ command: "tail -n 1 /notes/a.txt" })).stdout.trim(), "three");
  const large = Buffer.alloc((4 << 20) + 5, "abc");
  await shell.writeFile({ path: "notes/large", content: new Blob([large]).stream() });
  assert.ok(large.equals(await shell.readBinaryFile({ path: "notes/large" })));
  await shell.writeBinaryFile({ path: "notes/large", content: new Uint8Array() });
  assert.deepEqual(await shell.stat({ path: "notes/large" }), { type: "file", size: 0 });
  for (const path of ["/", "notes/"]) assert.equal((await shell.stat({ path })).type, "directory");
  for (const method of ["readFile", "readTextFile", "stat", "listDirectory"]) {
    assert.equal(await shell[method]({ path: "no/such" }), null);
  }
  assert.equal(await shell.stat({ path: "notes/a.txt/inside" }), null);
  await assert.rejects(shell.listDirectory({ path: "notes/a.txt" }));
  assert.deepEqual(
    [await shell.deleteFile({ path: "notes/large" }), await shell.deleteFile({ path: "notes/large" })],
    [true, false],
  );
  assert.deepEqual(await shell.listDirectory({ path: "notes" }), [{ name: "a.txt", type: "file" }]);
  await shell.deleteFile({ path: "notes/a.txt" });
  await assert.rejects(shell.deleteFile({ path: "notes" }), /is a directory/);
});

test("stat follows links", async () => {
  mkdirSync(join(linked, "folder"));
  writeFileSync(join(linked, "file"), "abc");
  for (const name of ["folder", "file", "nothing"]) symlinkSync(name, join(linked, `to-${name}`));
  await using own = await sandboxSession(sandbox, { workspace: "linked" });
  assert.deepEqual(await Promise.all(["to-folder", "to-file", "to-nothing"].map((path) => own.stat({ path }))), [
    { type: "directory", size: 0 },
    { type: "file", size: 3 },
    null,
  ]);
});

test("a process gives its output, and ends when it is killed, aborted or out of time", async () => {
  const done = await shell.spawn({ command: "echo out; echo err >&2" });
  assert.deepEqual(await Promise.all([text(done.stdout), text(done.stderr), done.wait()]), [
    "out\n",
    "err\n",
    { exitCode: 0 },
  ]);
  await assert.rejects(shell.spawn({ command: "cat", stdin: true }), /standard input/);

  const killed = await shell.spawn({ command: "touch started; sleep 1000" });
  await until(() => shell.stat({ path: "started" }));
  await killed.kill();
  assert.deepEqual(await killed.wait(), { exitCode: 137 });
  const controller = new AbortController();
  const aborted = await shell.spawn({ command: "sleep 1000", abortSignal: controller.signal });
  controller.abort(new Error("mine"));
  await assert.rejects(aborted.wait(), /mine/);

  await using hasty = await sandboxSession(sandbox, { limits: { timeoutMs: 1000 } });
  const { stdout, stderr, exitCode } = await hasty.run({ command: "echo before; sleep 1000" });
  assert.deepEqual([stdout, exitCode], ["before\n", 124]);
  assert.match(stderr, /timeoutMs/);
});
