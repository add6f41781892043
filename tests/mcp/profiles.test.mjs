import assert from "node:assert/strict";
import { test } from "node:test";
import { connectAgent } from "./support/agent.mjs";
import { ControlledDaemon } from "./support/daemon.mjs";

const daemon = await new ControlledDaemon().start();

test("each profile has its libraries, and variables of its own", async (t) => {
  const { client, call, run } = await connectAgent(t, daemon, "--session");
  const [{ inputSchema }] = (await client.listTools()).tools;
  assert.match(inputSchema.properties.profile.description, /`documents` adds pdf-lib/);
  const documents = (code) => call({ code, profile: "documents" }, { timeout: 150_000 });
  await run("const a = 1");
  await documents('const pdf = await require("pdf-lib").PDFDocument.create()');
  assert.match(
    (await documents("[typeof a, await pdf.save()]")).blocks[0],
    /^\["undefined","<\d+ bytes: value-1.pdf>"\]$/,
  );
  assert.equal((await run("[a, typeof pdf]")).text, '[1,"undefined"]');
  const repl = await daemon.run(["repl", "--profile", "documents"], 'typeof require("docx").Document');
  assert.equal(repl.stdout, '"function"\n');
});
