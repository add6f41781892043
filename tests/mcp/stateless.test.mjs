import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/processes.mjs";
import { connectStatelessAgent } from "./support/agent.mjs";
import { ControlledDaemon, FOREVER } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();

test("a client discovers the server, and calls it without a handshake", async (t) => {
  const { client, call, run } = await connectStatelessAgent(t, daemon);
  assert.equal(client.getServerVersion().name, "sandboxd");
  const listed = await client.listTools();
  assert.partialDeepStrictEqual(listed, { ttlMs: 60_000, cacheScope: "private" });
  assert.equal("session" in listed.tools[0].inputSchema.properties, false);
  assert.deepEqual((await call({ code: "data * 7", data: 6 })).structured, { ok: true, value: 42 });
  const [{ uri }] = (await run("new Uint8Array([0, 255])")).structured.files;
  assert.equal((await client.readResource({ uri })).contents[0].blob, "AP8=");
  await assert.rejects(client.readResource({ uri: `${uri}x` }), { code: -32602 });

  const controller = new AbortController();
  const slow = assert.rejects(run(FOREVER, { signal: controller.signal }));
  await daemon.runningJob();
  controller.abort();
  await slow;
  await until(async () => (await daemon.jobs()).length === 0);
});

test("state belongs to a handle, and never to the connection", async (t) => {
  const { client, call, run } = await connectStatelessAgent(t, daemon, "--session");
  assert.ok("session" in (await client.listTools()).tools[0].inputSchema.properties);
  const first = await call({ code: "const a = 1", files: { "a.txt": "x" } });
  const { session } = first.structured;
  assert.ok(first.text.endsWith(`Session: ${session}`));
  const code = "[typeof a, require('fs').existsSync('a.txt')]";
  const other = (await run(code)).structured;
  assert.deepEqual(other.value, ["undefined", false]);
  assert.deepEqual((await call({ code, session })).structured, { ok: true, value: ["number", true], session });
  assert.equal((await daemon.sessions()).filter((open) => session.includes(open.session)).length, 0);

  for (let opened = 2; opened < 17; opened++) await run("1");
  assert.equal((await daemon.sessions()).length, 16);
  assert.deepEqual((await call({ code, session })).structured.value, ["number", true]);
  const closed = await call({ code, session: other.session });
  assert.equal(closed.isError, true);
  assert.match(closed.text, /unknown or has been closed.*Leave it out/);
  await client.close();
  assert.deepEqual(await daemon.sessions(), []);
});

test("a subscriber hears when the daemon has come, and the short list is not cached", async (t) => {
  const late = new ControlledDaemon();
  const { client, run } = await connectStatelessAgent(t, late);
  const changed = new Promise((resolve) => client.setNotificationHandler("notifications/tools/list_changed", resolve));
  const subscription = await client.listen({ toolsListChanged: true, promptsListChanged: true });
  assert.deepEqual(subscription.honoredFilter, { toolsListChanged: true });
  assert.equal((await client.listTools()).ttlMs, 0);
  await late.start();
  await run("1");
  assert.ok("io.modelcontextprotocol/subscriptionId" in (await changed).params._meta);
  await subscription.close();
});
