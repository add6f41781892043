import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { newFolder, sandboxctl, start, until } from "../support/processes.mjs";
import { ControlledDaemon, FOREVER, withoutInstalledDaemon } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();

const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
const initialize = (protocolVersion) => request(0, "initialize", { protocolVersion, capabilities: {} });
const call = (id, code) => request(id, "tools/call", { name: "run_javascript", arguments: { code } });

/** Every message that the server sends. Stdin closes once there are `count`. */
async function exchange(lines, count, server = daemon.spawn("mcp")) {
  server.stdin.write(`${lines.join("\n")}\n`);
  await until(() => server.output.stdout.split("\n").length > count);
  server.stdin.end();
  const { status, stdout } = await server.ended;
  assert.equal(status, 0);
  const messages = stdout.trimEnd().split("\n");
  assert.equal(messages.length, count);
  return messages.map((line) => JSON.parse(line));
}

test("a known version is agreed to, and any other is answered with the newest", async () => {
  const known = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
  const answers = await exchange([...known, "1999-01-01", undefined].map(initialize), 6);
  const agreed = answers.map(({ result, error }) => result?.protocolVersion ?? error.code);
  assert.deepEqual(agreed, [...known, "2025-11-25", -32602]);
});

test("each bad line gets its error, and the server goes on", async () => {
  const cases = [
    ["{", null, -32700],
    ["7", null, -32600],
    [`[${request(1, "ping")}]`, null, -32600],
    ['{"id":2,"method":"ping"}', 2, -32600],
    [request(null, "ping"), null, -32600],
    [request("a", "prompts/list"), "a", -32601],
    [request(3, "ping", [1]), 3, -32602],
    [request(4, "tools/call", { name: "run_javascript", arguments: "1" }), 4, -32602],
    [request(5, "tools/list", { cursor: "x" }), 5, -32602],
    ["x".repeat(65 << 20), null, -32600],
    [`\ufeff${request(6, "ping")}\r`, 6, undefined],
  ];
  const unanswered = [
    "",
    '{"jsonrpc":"2.0","id":9,"result":{}}',
    request(undefined, "notifications/other"),
    request(undefined, "notifications/cancelled", { requestId: 99 }),
    call(undefined, "1"),
  ];
  const answers = await exchange([...unanswered, ...cases.map(([line]) => line)], cases.length);
  assert.deepEqual(
    answers.map(({ id, error }) => [id, error?.code]),
    cases.map(([, id, code]) => [id, code]),
  );
});

test("a request that names its version is checked and answered on its own", async () => {
  const [VERSION, CAPABILITIES] = ["protocolVersion", "clientCapabilities"].map(
    (key) => `io.modelcontextprotocol/${key}`,
  );
  const _meta = { [VERSION]: "2026-07-28", [CAPABILITIES]: {} };
  const server = daemon.spawn("mcp");
  server.stdin.end(
    [
      request(1, "server/discover", { _meta }),
      request(2, "server/discover", { _meta: { ..._meta, [VERSION]: "2099-01-01" } }),
      request(3, "server/discover"),
      request(4, "resources/list", { _meta: { [VERSION]: "2026-07-28" } }),
      request(5, "ping", { _meta }),
      "{",
      request(6, "ping"),
      request(7, "subscriptions/listen", { _meta, notifications: {} }),
    ].join("\n"),
  );
  const messages = (await server.ended).stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.partialDeepStrictEqual(messages, [
    {
      id: 1,
      result: { resultType: "complete", supportedVersions: ["2026-07-28"], cacheScope: "private", ttlMs: 3_600_000 },
    },
    { id: 2, error: { code: -32022, data: { supported: ["2026-07-28"], requested: "2099-01-01" } } },
    { id: 3, error: { code: -32602 } },
    { id: 4, error: { code: -32602 } },
    { id: 5, error: { code: -32601 } },
    { error: { code: -32700 } },
    { id: 6 },
    { method: "notifications/subscriptions/acknowledged" },
    { id: 7, result: { resultType: "complete", _meta: { "io.modelcontextprotocol/subscriptionId": 7 } } },
  ]);
  assert.deepEqual(["id" in messages[5], messages[6].result], [false, {}]);
});

test("a version without links or structured content gets neither", async () => {
  const [, { result }] = await exchange([initialize("2024-11-05"), call(1, "new Uint8Array(1_100_000)")], 2);
  assert.deepEqual(
    [Object.keys(result), result.content.at(-1).resource.blob.length],
    [["content", "isError"], 1_466_668],
  );
});

test("the version that has batches gets one array of responses", async () => {
  const cancel = request(undefined, "notifications/cancelled", { requestId: 3 });
  const batch = `[${call(1, "6 * 7")},${request(2, "ping")},${call(3, FOREVER)},${cancel}]`;
  const [, answers] = await exchange([initialize("2025-03-26"), batch], 2);
  assert.deepEqual(
    answers.map(({ id, result }) => [id, result.content?.[0].text]),
    [
      [2, undefined],
      [1, "42"],
    ],
  );
});

test("data reaches the script as it was written", async () => {
  const code = "[data[0] === Infinity, data[1].charCodeAt(0), Object.is(data[2], -0), data[3][0]]";
  const line = call(1, code).replace(/}}}$/, ',"data":[1e999,"\\ud800",-0,{"$bytes":"Bw=="}]}}}');
  const [{ result }] = await exchange([line], 1);
  assert.equal(result.content[0].text, "[true,55296,true,7]");
});

test("an id that is still open is refused", async () => {
  const [{ error }] = await exchange([call(1, FOREVER), call(1, "1")], 1);
  assert.equal(error.code, -32600);
  await until(async () => (await daemon.jobs()).length === 0);
});

for (const [ending, end] of Object.entries({
  "stdin closes": (server) => server.stdin.end(),
  "SIGTERM comes": (server) => server.kill(),
  "stdout closes": (server) => server.stdout.destroy().on("close", () => server.stdin.write(`${request(3, "ping")}\n`)),
})) {
  test(`jobs and sessions end with the server when ${ending}`, async () => {
    const server = daemon.spawn("mcp", "--session");
    server.stdin.write(`${call(1, FOREVER)}\n${call(2, FOREVER)}\n`);
    await daemon.runningJob();
    end(server);
    await server.ended;
    assert.deepEqual([await daemon.sessions(), await daemon.jobs()], [[], []]);
  });
}

test("a private daemon serves where there is none, and leaves nothing", withoutInstalledDaemon, async () => {
  const folder = newFolder();
  const server = start(sandboxctl, ["mcp", "--session"], { XDG_RUNTIME_DIR: folder, TMPDIR: folder });
  const [, { result }] = await exchange([call(1, "const a = 6"), call(2, "a * 7")], 2, server);
  assert.equal(result.content[0].text, "42");
  assert.match(server.output.stderr, /starting a private daemon/);
  assert.deepEqual(readdirSync(folder), []);
});

test("a private daemon that dies is replaced", withoutInstalledDaemon, async () => {
  const folder = newFolder();
  const server = start(sandboxctl, ["mcp"], { XDG_RUNTIME_DIR: folder, TMPDIR: folder });
  server.stdin.write(`${call(1, FOREVER)}\n`);
  const owned = new ControlledDaemon(`${folder}/${await until(() => readdirSync(folder)[0])}/sandboxd.sock`);
  const { pid } = await until(() => owned.call("status").catch(() => false));
  await owned.runningJob();
  process.kill(pid, "SIGKILL");
  await until(() => server.output.stdout);
  const [cutOff, next] = await exchange([call(2, "1")], 2, server);
  assert.deepEqual([cutOff.result.isError, next.result.isError], [true, false]);
});

test("no private daemon takes the place of one that was found", withoutInstalledDaemon, async () => {
  const found = await new ControlledDaemon().start();
  const server = start(sandboxctl, ["mcp"], { XDG_RUNTIME_DIR: dirname(found.socket) });
  server.stdin.write(`${call(1, "1")}\n`);
  await until(() => server.output.stdout);
  await found.stop();
  const [, { result }] = await exchange([call(2, "1")], 2, server);
  assert.match(result.content[0].text, /^UNAVAILABLE/);
});

test("a bad flag is a usage error", async () => {
  for (const flag of ["--max-output=1B", "--max-output=x", "--idle-timeout=0", "--timeout=x"]) {
    const { status, stdout, stderr } = await daemon.run(["mcp", flag]);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.includes(flag.split("=")[0]), stderr);
  }
});
