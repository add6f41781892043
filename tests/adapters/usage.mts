// Never run: scripts/lint checks that the declarations fit those of the real packages.

import { codeMcpServer } from "@cloudflare/codemode/mcp";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { createCodeMode } from "@tanstack/ai-code-mode";
import { generateText, tool as aiTool } from "ai";
import * as v from "valibot";
import { z } from "zod";
import { codeTool, sandboxSession, searchTool } from "../../clients/node/src/adapters/ai/index.js";
import { codemodeExecutor } from "../../clients/node/src/adapters/cloudflare.js";
import { isolateDriver } from "../../clients/node/src/adapters/tanstack.js";
import { mcpTools, Sandbox, tool } from "../../clients/node/src/index.mjs";

const sandbox = new Sandbox();
const about = { name: "test", version: "1" };

tool({
  inputSchema: z.object({ count: z.string().transform(Number) }),
  needsApproval: ({ count }) => count > 1,
  // @ts-expect-error: the handler gets the schema's output
  execute: ({ count }) => count satisfies string,
});
// @ts-expect-error: there is no such field
tool({ inputSchema: v.object({ count: v.number() }), execute: ({ cont }) => cont });
await sandbox.run("1", null, { tools: { crm: await mcpTools(new Client(about)) } });

const weather = aiTool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => city });
await using shell = await sandboxSession(sandbox);
const { staticToolResults } = await generateText({
  model: "any",
  prompt: "",
  tools: { weather, code: codeTool(sandbox, { tools: { weather } }), search: searchTool(sandbox) },
  experimental_toolCallers: { weather: ["code", "search"] },
  experimental_sandbox: shell,
});
for (const result of staticToolResults) {
  // @ts-expect-error: only a success has a value
  if (result.toolName === "code") result.output.value;
}

createCodeMode({ driver: isolateDriver(sandbox, { profile: "data" }), tools: [] });
await codeMcpServer({ server: new McpServer(about), executor: codemodeExecutor(sandbox) });
