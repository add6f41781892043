import assert from "node:assert/strict";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { until } from "../support/processes.mjs";
import { ControlledDaemon, FOREVER } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start("input.max_request=2MB");

test("the tools are described briefly, from the daemon's facts and the flags", async (t) => {
  const { client } = await connectAgent(t, daemon, "--timeout", "7s");
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["run_javascript", "run_python", "run_shell"],
  );
  for (const tool of tools) {
    assert.ok(tool.description.includes("7s and 128MB"));
    assert.deepEqual(
      tool.inputSchema.properties.data.anyOf.map(({ type }) => type),
      ["object", "array", "string", "number", "boolean", "null"],
    );
  }
  const [{ description, inputSchema }] = tools;
  const { libraries, prompt } = await daemon.call("describe");
  const { profiles, templates } = await daemon.call("status");
  assert.deepEqual(Object.keys(inputSchema.properties), ["code", "data", "profile", "files", "collect"]);
  assert.deepEqual(inputSchema.properties.profile.enum, profiles);
  for (const part of [prompt.split("\n")[0], libraries.join(", ")]) assert.ok(description.includes(part));
  assert.doesNotMatch(description, /tools\.name|maxToolCalls|Float32Array/);
  assert.ok(description.length < 2000, description);
  assert.deepEqual(
    templates.filter((template) => template.pid).map((template) => template.profile),
    ["default"],
  );
});

test("a call gives its value as JSON, then its log, and keeps nothing", async (t) => {
  const { call, run } = await connectAgent(t, daemon);
  const code = "globalThis.kept = 1; console.log('a'); console.warn('b'); return { sum: data[0] + data[1] }";
  const { isError, blocks } = await call({ code, data: [1, 2], profile: null });
  assert.deepEqual([isError, blocks], [false, ['{"sum":3}', "Log:\na\n[warn] b"]]);
  assert.deepEqual((await run("typeof kept")).blocks, ['"undefined"']);
});

test("an error has its code, message, place, source line, hint and blame", async (t) => {
  const { run, call } = await connectAgent(t, daemon);
  const thrown = await run("console.log('before');\nconst row = {};\nrow.address.city");
  assert.equal(thrown.isError, true);
  assert.match(thrown.text, /^RUNTIME: TypeError: Cannot read.*\nAt line 3, column 13: row\.address\.city\n/);
  assert.match(thrown.text, /Fault: the call's.*\nLog:\nbefore$/);
  assert.match((await run("f(1,")).text, /^SYNTAX.*\nAt line 1.*\nHint: A bracket/);
  assert.match((await call({ code: "1", profile: "nope" })).text, /^NOT_FOUND.*\nHint: The profiles are/);
});

test("limits come from the flags", async (t) => {
  for (const flags of [[], ["--session"]]) {
    const { run } = await connectAgent(t, daemon, "--timeout", "50ms", ...flags);
    assert.match((await run(FOREVER)).text, /^TIMEOUT.* 50 ms[^]*--timeout.*Only the user/);
  }
});

test("a worker's death is not blamed on the code", async (t) => {
  const { run } = await connectAgent(t, daemon);
  const answer = run(FOREVER);
  process.kill((await daemon.runningJob()).pid, "SIGKILL");
  assert.match((await answer).text, /^WORKER_CRASHED[^]*Fault: the sandbox's/);
});

test("a long result is cut between characters, and the flag raises the cap", async (t) => {
  const code = "'😀'.repeat(10_000)";
  const { blocks } = await (await connectAgent(t, daemon)).run(code);
  assert.equal(blocks[0], `"${"😀".repeat(4095)}`);
  assert.match(blocks[1], /first 16381 of its 40002 bytes\. Return less.*--max-output/);
  const raised = await (await connectAgent(t, daemon, "--max-output", "40002B")).run(code);
  assert.deepEqual(raised.blocks, [`"${"😀".repeat(10_000)}"`]);
});

test("a long log keeps both ends, and crowds out neither value nor error", async (t) => {
  const { run } = await connectAgent(t, daemon, "--max-output", "1KB");
  const log = "console.log('first'); console.log('€'.repeat(9000)); console.log('last');";
  for (const ending of ["42", "'x'.repeat(9000)", "throw new Error('é'.repeat(9000))"]) {
    const { blocks, text } = await run(log + ending);
    assert.match(blocks[0], /^(42$|"x{700}|RUNTIME: Error: é{200})/);
    assert.match(blocks[1], /^Log:\nfirst\n€+\n\[\.\.\. \d+ bytes cut \.\.\.\]\n€+\nlast$/);
    assert.ok(Buffer.byteLength(text) < 1500, text);
  }
});

test("structured content says the same as the blocks, within the cap and its schema", async (t) => {
  const { client, run } = await connectAgent(t, daemon, "--max-output", "1KB");
  // From here on, the client checks each result against the schema.
  await client.listTools();
  assert.deepEqual((await run("console.log('a'); [1, { b: null }]")).structured, {
    ok: true,
    value: [1, { b: null }],
    log: "a",
  });
  const thrown = await run("null.a");
  assert.deepEqual(thrown.structured, {
    ok: false,
    error: { code: "RUNTIME", message: thrown.text, retryable: false },
  });
  assert.equal((await run("'x'.repeat(9000)")).structured.valueText, `"${"x".repeat(1023)}`);
  assert.deepEqual((await run("'\\ud800'")).structured, { ok: true, valueText: '"\\ud800"' });
  assert.equal((await run("Array(100).fill().reduce((inner) => [inner], 1)")).structured.valueText.length, 201);
});

test("a long call tells of its progress, with its latest line, even while it is silent", async (t) => {
  const { run } = await connectAgent(t, daemon);
  const seen = [];
  const code = `console.log("first"); for (let row = 1; row <= 500; row++) reportStatus("rows", "row " + row); ${FOREVER}`;
  const answer = run(code, { onprogress: (progress) => seen.push(progress) });
  await until(() => seen.filter(({ message }) => message === "row 500").length > 1);
  assert.ok(seen.length < 200 && seen.some(({ message }) => message === "first"));
  assert.ok(seen.every(({ progress }, at) => progress === at + 1));
  await daemon.call("kill", { jobId: (await daemon.runningJob()).jobId });
  await answer;
});

test("wrong arguments are the tool's error, and a wrong tool the protocol's", async (t) => {
  const { client, call } = await connectAgent(t, daemon);
  for (const [parameters, reason] of [
    [undefined, /`code` is required/],
    [{ code: 1 }, /`code` must be a string/],
    [{ code: "1", profile: 1 }, /`profile` must be a string/],
    [{ code: "1", timeout: 1 }, /there is no `timeout`/],
    [{ code: "1", data: "x".repeat(3 << 20) }, /^INVALID_REQUEST/],
  ]) {
    const { isError, text } = await call(parameters);
    assert.equal(isError, true);
    assert.match(text, reason);
  }
  await assert.rejects(client.callTool({ name: "other" }), { code: -32602 });
  assert.equal((await call({ code: "1" })).text, "1");
});

test("calls overtake a slow one, whose cancellation aborts its job and gets no response", async (t) => {
  const { client, run } = await connectAgent(t, daemon);
  const controller = new AbortController();
  const slow = assert.rejects(run(FOREVER, { signal: controller.signal }));
  await daemon.runningJob();
  const numbers = Array.from({ length: 20 }, (_, number) => `${number}`);
  assert.deepEqual(await Promise.all(numbers.map(async (code) => (await run(code)).text)), numbers);
  await client.ping();
  controller.abort();
  await slow;
  await until(async () => (await daemon.jobs()).length === 0);
  assert.equal((await run("1")).text, "1");
});
