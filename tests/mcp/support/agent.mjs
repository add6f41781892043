// The official MCP clients, on `sandboxctl mcp`.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { sandboxctl } from "../../support/processes.mjs";

async function connect(t, client, Transport, daemon, flags, callTool) {
  // A stray line on stdout lands here, and so does a response to a cancelled call.
  const faults = [];
  client.onerror = (error) => faults.push(error);
  const args = ["mcp", ...daemon.flags, ...flags];
  const env = { SANDBOXD_TOKEN: "for-sandboxctl-alone" };
  const transport = new Transport({ command: sandboxctl, args, env, stderr: "pipe" });
  const output = { stderr: "" };
  transport.stderr.on("data", (text) => (output.stderr += text));
  await client.connect(transport);
  t.after(async () => {
    await client.close();
    assert.deepEqual(faults, []);
  });

  async function use(name, parameters, options) {
    const result = await callTool({ name, arguments: parameters }, { timeout: 150_000, ...options });
    const blocks = result.content.filter(({ type }) => type === "text").map((block) => block.text);
    const attached = result.content.slice(blocks.length);
    return { isError: result.isError, blocks, text: blocks.join("\n"), attached, structured: result.structuredContent };
  }
  const call = (parameters, options) => use("run_javascript", parameters, options);
  return { client, output, use, call, run: (code, options) => call({ code }, options) };
}

/** Version 1 of the SDK, which begins with `initialize`. */
export function connectAgent(t, daemon, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  const callTool = (request, options) => client.callTool(request, undefined, options);
  return connect(t, client, StdioClientTransport, daemon, flags, callTool);
}

/** Version 2, which takes the newest revision that the server offers. */
export async function connectStatelessAgent(t, daemon, ...flags) {
  const sdk = await import("@modelcontextprotocol/client");
  const stdio = await import("@modelcontextprotocol/client/stdio");
  const client = new sdk.Client({ name: "test", version: "2" }, { versionNegotiation: { mode: "auto" } });
  const agent = await connect(t, client, stdio.StdioClientTransport, daemon, flags, client.callTool.bind(client));
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
  return agent;
}
