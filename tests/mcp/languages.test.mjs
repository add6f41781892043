import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { ControlledDaemon, FOREVER } from "./support/daemon.mjs";
import { openTerminal } from "./support/terminal.mjs";

const site = createServer((request, response) => response.end("hello")).listen(0, "127.0.0.1");
await once(site, "listening");
after(() => site.close().closeAllConnections());
const url = `http://127.0.0.1:${site.address().port}/`;
const daemon = await new ControlledDaemon().start(
  `networks.local.users=["${process.getuid()}"]`,
  `networks.local.allow=["${url}"]`,
  'networks.local.allow_private=["127.0.0.1/32"]',
  "profiles.shell.limits.memory=160MB",
);

test("the three tools share a workspace, and each keeps and loses its own variables", async (t) => {
  const { client, use, run } = await connectAgent(t, daemon, "--session");
  await client.listTools();
  const shell = (code, options) => use("run_shell", { code }, options);
  const python = (code) => use("run_python", { code });
  assert.deepEqual((await shell("printf '1\\n2\\n' >n.txt")).blocks, ["(no output)"]);
  assert.equal((await python("total = sum(map(int, open('n.txt')))\nopen('t.txt', 'w').write(str(total))")).text, "1");
  assert.equal((await run("require('fs').readFileSync('t.txt', 'utf8')")).text, '"3"');
  assert.match((await python("total / 0")).text, /^RUNTIME: ZeroDivisionError.*\nAt line 1/);

  const controller = new AbortController();
  const cancelled = assert.rejects(run(FOREVER, { signal: controller.signal }));
  await daemon.runningJob();
  controller.abort();
  await cancelled;
  assert.deepEqual((await python("total")).blocks, ["3"]);
  assert.match((await run("1")).text, /state was reset/);

  const sleeping = shell("sleep 500");
  const job = await daemon.runningJob();
  assert.equal(job.memoryLimitMb, 160, "a profile's own memory holds in the shared session");
  await daemon.call("kill", { jobId: job.jobId });
  await sleeping;
});

test("the shell's streams are text, and its exit status is no error of the tool's", async (t) => {
  const { use } = await connectAgent(t, daemon, "--max-output", "1KB");
  const failed = await use("run_shell", { code: "cat; echo oops >&2; exit 3", data: "in\n" });
  assert.deepEqual(failed.blocks, ["in\n", "Stderr:\noops\n", "Note: the exit status was 3."]);
  assert.partialDeepStrictEqual(failed.structured, {
    ok: true,
    value: { stdout: "in\n", stderr: "oops\n", exitCode: 3 },
  });
  const long = await use("run_shell", { code: "seq 2000; echo oops >&2" });
  assert.match(long.text, /^1\n2\n[^]{0,600}bytes cut[^]{0,600}\n2000\n\nStderr:\noops/);
  assert.match((await use("run_shell", { command: "ls" })).text, /there is no `command`/);
});

test("--network and wrapped tools reach each language, whose description tells of them", async (t) => {
  const wrap = `all=exec "${process.execPath}" "${import.meta.dirname}/support/catalogue_server.mjs"`;
  const { client, use, run } = await connectAgent(t, daemon, "--network", "local", "--wrap", wrap);
  for (const { description } of (await client.listTools()).tools.slice(0, 3))
    assert.ok(description.includes(new URL(url).origin), description);
  assert.equal((await run(`(await fetch("${url}")).text()`)).text, '"hello"');
  assert.match(
    (await use("run_shell", { code: `curl -s ${url}; tools all.report_1 '{"id":1}'` })).text,
    /^hello.*report_1/s,
  );
  const code = `import urllib.request as r\n[r.urlopen("${url}").read().decode(), (await tools.all.report_2(id=1))["name"]]`;
  assert.deepEqual((await use("run_python", { code })).structured.value, ["hello", "report_2"]);
  const closed = await connectAgent(t, daemon);
  assert.equal((await closed.run(`await fetch("${url}")`)).isError, true);
});

test("what the descriptions promise of Python and the shell is there", async (t) => {
  const [, python, shell] = (await (await connectAgent(t, daemon)).client.listTools()).tools;
  for (const [language, promised] of [
    ["python", /standard library, (.*?)\./.exec(python.description)[1]],
    ["shell", /coreutils, and (.*?)\./.exec(shell.description)[1]],
  ]) {
    const { libraries } = await daemon.call("describe", { language });
    for (const name of promised.split(/, | and /)) assert.ok(libraries.includes(name), name);
  }
});

test("on a terminal, Python's values are shown as Python shows them", async () => {
  const { type, enter, ended } = await openTerminal(daemon, { flags: "--language python" });
  for (const shown of ["'a'", "(1, None)", "{1: b'x'}", "{2}", "True", "range(0, 3)"])
    assert.equal(await enter(shown), shown);
  assert.equal(await enter("None"), "");
  assert.equal(await enter("float('nan')"), "nan");
  assert.match(await enter("lambda: 1"), /^<function <lambda> at 0x/);
  await type("def f():\r\treturn 6 * 7\r\rf()\r", /\n42\n>>> $/);
  await type("exit()\r", /status 0/);
  await ended;
});
