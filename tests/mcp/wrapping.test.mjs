import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { newFolder, sandboxctl, until } from "../support/processes.mjs";
import { connectAgent, connectStatelessAgent } from "./support/agent.mjs";
import { ControlledDaemon } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();
const SHOP = `${import.meta.dirname}/support/shop_server.mjs`;
const CATALOGUE = `${import.meta.dirname}/support/catalogue_server.mjs`;

function settingsFile(mcpServers, encode = (json) => json) {
  const file = `${newFolder()}/servers.json`;
  writeFileSync(file, encode(JSON.stringify({ mcpServers }, null, 2)));
  return file;
}
const failureOf = (call) =>
  `await ${call}.then(() => "no failure", (error) => [error.name, error.code, error.message])`;

for (const kind of ["handshake", "stateless"]) {
  test(`a ${kind} server's tools are a script's, typed`, async (t) => {
    const folder = newFolder();
    const shop = { command: process.execPath, args: [SHOP, kind], env: { SHOP_KEY: "k" }, cwd: folder };
    const file = settingsFile({ "my-shop": shop, off: { command: "nope", disabled: true } });
    const { client, run, use, output } = await connectAgent(t, daemon, "--wrap-file", file);
    const value = async (code) => (await run(code)).structured.value;

    const { tools } = await client.listTools();
    assert.match(
      tools[0].description,
      /`my_shop` \(7\)\.[^]*what an article costs[^]*get_price\([^]*sku: string[^]*cents/,
    );
    assert.equal(tools[0].annotations.readOnlyHint, false);
    assert.match((await use("search_tools", { query: "price", language: "python" })).text, /async def get_price/);
    assert.match((await use("search_tools", {})).text, /`query` is required/);

    const prices = "Promise.all(['a', 'abc'].map((sku) => tools.my_shop.get_price({ sku })))";
    assert.deepEqual(await value(prices), [{ cents: 100 }, { cents: 300 }]);
    const first = await value("JSON.parse(await tools.my_shop.whoami())");
    assert.partialDeepStrictEqual(first, { key: "k", token: null, folder });
    assert.deepEqual(await value("tools.my_shop.photo()"), [{ type: "image", mimeType: "image/png", data: "AA==" }]);
    assert.deepEqual(await value(failureOf("tools.my_shop.refuse()")), ["ToolError", null, "Sold out."]);
    assert.match((await value(failureOf("tools.my_shop.get_price({ sku: 1 })")))[2], /sku.*string/);
    assert.match(`${await value(failureOf("tools.my_shop.get_price('a')"))}`, /INVALID_ARGUMENTS.*takes one object/);

    const controller = new AbortController();
    const hung = assert.rejects(run("tools.my_shop.hang()", { signal: controller.signal }));
    await until(() => output.stderr.includes("hanging"));
    controller.abort();
    await hung;
    await until(() => output.stderr.includes("cancelled"));

    const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
    await run("tools.my_shop.grow()");
    await changed;
    assert.equal(await value("tools.my_shop.extra()"), "new");

    if (kind === "stateless") return;
    assert.match(`${await value(failureOf("tools.my_shop.crash()"))}`, /SERVER_UNAVAILABLE.*exited with status 7/);
    assert.notEqual((await value("JSON.parse(await tools.my_shop.whoami())")).pid, first.pid);
  });
}

test("hundreds of tools are searched, and a server that will not exit is ended", async (t) => {
  const wrap = `all="${process.execPath}" "${CATALOGUE}"; :`;
  const { client, run, use, output } = await connectStatelessAgent(t, daemon, "--wrap", wrap);
  const [{ description }] = (await client.listTools()).tools;
  assert.match(description, /`all` \(300\).*search_tools/);
  assert.doesNotMatch(description, /report_1/);
  assert.match((await use("search_tools", { query: "refund an invoice" })).text, /refund_invoice\(/);

  const { value } = (await run("[await tools.all.a_b(), await tools.all.a_b_2(), await tools.all.report_296()]"))
    .structured;
  assert.deepEqual(
    value.map(({ name }) => name),
    ["a_b", "a-b", "report_296"],
  );
  assert.deepEqual(value[0].answers, { ping: {}, "roots/list": -32601 });
  assert.deepEqual((await run(failureOf("tools.all.report_0()"))).structured.value, [
    "ToolError",
    "MCP_ERROR",
    "Gone.",
  ]);
  assert.match(output.stderr, /no message: Catalogue, ready/);

  await client.close();
  const [, pid] = await until(() => /lingering as (\d+)/.exec(output.stderr));
  await until(() => {
    try {
      return /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
    } catch {
      return true;
    }
  });
});

test("only the listed tools are offered, and a server that fails takes no other with it", async (t) => {
  const servers = {
    some: { command: process.execPath, args: [CATALOGUE], tools: ["report_1", "typo"] },
    missing: { command: "/no/such/program" },
  };
  const file = settingsFile(servers, (json) => Buffer.from(`\ufeff${json.replaceAll("\n", "\r\n")}`, "utf16le"));
  const { client, run, output } = await connectAgent(t, daemon, "--wrap-file", file, "--wrap", "brief=exit 3");
  assert.equal((await run("[Object.keys(tools), Object.keys(tools.some)]")).text, '[["some"],["report_1"]]');
  assert.match(
    (await client.listTools()).tools[0].description,
    /`missing` \(not available\), `brief` \(not available\)/,
  );
  for (const told of [/"missing".*No such file/, /"brief".*status 3/, /has no tool "typo"/])
    await until(() => told.test(output.stderr));
});

test("a server that finds itself in its own list does not start itself again", async (t) => {
  const file = settingsFile({});
  const self = { command: sandboxctl, args: ["mcp", "--socket", daemon.socket, "--wrap", "inner=exit 0"] };
  writeFileSync(file, JSON.stringify({ servers: { self } }));
  const { client, output } = await connectAgent(t, daemon, "--wrap-file", file);
  assert.match((await client.listTools()).tools[0].description, /`self` \(not available\)/);
  await until(() => output.stderr.includes("itself wrapped"));
});

test("a list of servers that cannot be used is a usage error, which names the cause", async () => {
  for (const [flags, cause] of [
    [["--wrap", "npx server --a=b"], /NAME=COMMAND/],
    [["--wrap", "a=x", "--wrap", "a=y"], /two servers/],
    [["--wrap-file", "/no/such/file"], /No such file/],
    [["--wrap-file", settingsFile({})], /names no server/],
    [["--wrap-file", settingsFile({}, (json) => `${json},`)], /servers\.json/],
    [["--wrap-file", settingsFile({ a: { url: "http://a.invalid" } })], /"a".*only servers on stdio/],
    [["--wrap-file", settingsFile({ a: { command: "x", args: [1] } })], /`args` must be an array of strings/],
    [["--wrap-file", settingsFile({ a: { command: "x", tools: "b" } })], /`tools` must be an array of strings/],
    [["--wrap-file", settingsFile({ a: { command: "x", env: { N: 1 } } })], /`env.N` must be a string/],
  ]) {
    const { status, stderr } = await daemon.run(["mcp", ...flags]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
