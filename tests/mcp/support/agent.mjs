// The official MCP client, on `sandboxctl mcp`.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { sandboxctl } from "../../support/processes.mjs";

export async function connectAgent(t, daemon, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  // A stray line on stdout lands here, and so does a response to a cancelled call.
  const faults = [];
  client.onerror = (error) => faults.push(error);
  const args = ["mcp", ...daemon.flags, ...flags];
  await client.connect(new StdioClientTransport({ command: sandboxctl, args }));
  t.after(async () => {
    await client.close();
    assert.deepEqual(faults, []);
  });

  async function call(parameters, options) {
    const result = await client.callTool({ name: "run_javascript", arguments: parameters }, undefined, options);
    const blocks = result.content.map((block) => block.text);
    return { isError: result.isError, blocks, text: blocks.join("\n") };
  }
  return { client, call, run: (code, options) => call({ code }, options) };
}
