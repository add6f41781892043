import assert from "node:assert/strict";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { ControlledDaemon } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();
// One pixel.
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("files go in as text or bytes, and come out as images and resources", async (t) => {
  const { client, call } = await connectAgent(t, daemon);
  await client.listTools();
  const files = {
    "out/dot": { base64: PNG },
    "/out/a b.csv": "é,1\n",
    "out/cut.png": { base64: PNG.slice(0, 40) },
    "out/raw": { $bytes: "AP8=" },
  };
  const { attached, structured, text } = await call({ code: "1", files, collect: ["/out/", "none.txt"] });
  const byName = Object.fromEntries(structured.files.map((file, at) => [file.name, { file, block: attached[at] }]));
  assert.deepEqual(byName["out/dot"].block, { type: "image", mimeType: "image/png", data: PNG });
  const { file, block } = byName["out/a b.csv"];
  assert.match(file.uri, /^sandbox:\/\/\w+\/out\/a%20b\.csv$/);
  assert.deepEqual(block, { type: "resource", resource: { uri: file.uri, mimeType: "text/csv", text: "é,1\n" } });
  assert.partialDeepStrictEqual(file, { size: 5, text: "é,1\n" });
  assert.equal(byName["out/cut.png"].block.resource.mimeType, "application/octet-stream");
  assert.equal(byName["out/raw"].block.resource.blob, "AP8=");
  assert.deepEqual(structured.notes, ["the code left no file at none.txt."]);
  assert.ok(text.includes(file.uri));

  const again = await call({ code: "require('fs').readFileSync('in', 'utf8')", files: { in: { uri: file.uri } } });
  assert.equal(again.structured.value, "é,1\n");
});

test("bytes in a value are attached, and their look-alikes are left alone", async (t) => {
  const { run } = await connectAgent(t, daemon);
  const { structured, attached } = await run(`[Buffer.from("${PNG}", "base64"), new Uint8Array(2), new Uint8Array()]`);
  assert.deepEqual(structured.value, ["<70 bytes: value-1.png>", "<2 bytes: value-2.bin>", "<0 bytes>"]);
  assert.deepEqual([attached[0].data, attached[1].resource.blob], [PNG, "AAA="]);
  const alike = await run(`['{"$bytes":"AA=="}', { $bytes: "AA==" }, { $bytes: "AA==", b: 1 }]`);
  const expected = ['{"$bytes":"AA=="}', { $literal: { $bytes: "AA==" } }, { $bytes: "AA==", b: 1 }];
  assert.deepEqual(alike.blocks, [JSON.stringify(expected)]);
  const many = await run("Array.from({ length: 25 }, () => new Uint8Array(1))");
  assert.equal(many.attached.length, 20);
  assert.match(many.text, /5 more were left out/);
});

test("what is too large to show is a link, which can be read", async (t) => {
  const { client, call } = await connectAgent(t, daemon, "--max-output", "1KB");
  const code = "require('fs').writeFileSync('a.txt', 'a'.repeat(2000)); new Uint8Array(1_100_000)";
  const { attached, structured } = await call({ code, collect: ["a.txt"] });
  assert.partialDeepStrictEqual(attached, [
    { type: "resource_link", size: 1_100_000 },
    { type: "resource_link", name: "a.txt", mimeType: "text/plain" },
  ]);
  assert.ok(JSON.stringify(structured).length < 1000);
  assert.equal((await client.readResource(attached[1])).contents[0].text, "a".repeat(2000));
  await assert.rejects(client.readResource({ uri: "sandbox://0/a.txt" }), { code: -32002 });
  assert.deepEqual((await client.listResources()).resources, []);
});

test("a script that fails still gives its files, and bad files are the call's fault", async (t) => {
  const { call } = await connectAgent(t, daemon);
  const failed = await call({ code: "require('fs').writeFileSync('a', 'so far'); null.a", collect: ["."] });
  assert.deepEqual([failed.isError, failed.attached[0].resource.text], [true, "so far"]);
  for (const [parameters, reason] of [
    [{ files: [] }, /`files` must be an object/],
    [{ files: { a: 1 } }, /`a` in `files` must be text/],
    [{ files: { a: { uri: "file:///etc/hostname" } } }, /names no file that an earlier call gave/],
    [{ files: { a: { base64: "?" } } }, /^INVALID_DATA.*base64[^]*Fault: the call's/],
    [{ files: { "../a": "" } }, /^FORBIDDEN/],
    [{ collect: "a" }, /`collect` must be an array/],
  ]) {
    const { isError, text } = await call({ code: "1", ...parameters });
    assert.equal(isError, true);
    assert.match(text, reason);
  }
});
