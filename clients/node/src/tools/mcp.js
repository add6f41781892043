"use strict";

/** @import { McpClient, McpTool, McpToolsOptions } from "../index.js" */

const { tool } = require("./typed.js");

/** @param {McpClient} client */
async function listAll(client) {
  /** @type {McpTool[]} */
  const tools = [];
  const seen = new Set();
  for (let page = await client.listTools(); ; page = await client.listTools({ cursor: page.nextCursor })) {
    tools.push(...page.tools);
    if (!page.nextCursor) return tools;
    if (seen.has(page.nextCursor)) throw new Error("The MCP server's list of tools never ends: it repeats a cursor.");
    seen.add(page.nextCursor);
  }
}

/** @param {{ content?: { type: string, text?: string }[], structuredContent?: unknown, isError?: boolean }} result */
function valueOf({ content = [], structuredContent, isError }) {
  const texts = content.filter(({ type }) => type === "text").map(({ text }) => text);
  if (isError) throw new Error(texts.join("\n") || "The tool failed.");
  return structuredContent ?? (texts.length === content.length ? texts.join("\n") : content);
}

/**
 * @param {McpClient} client
 * @param {McpToolsOptions} [options]
 */
async function mcpTools(client, { needsApproval } = {}) {
  const entries = (await listAll(client)).map((listed) => [
    listed.name,
    tool({
      description: listed.description ?? listed.title,
      inputSchema: listed.inputSchema,
      outputSchema: listed.outputSchema,
      needsApproval: typeof needsApproval === "function" ? Boolean(needsApproval(listed)) : needsApproval,
      execute: async (input, { signal }) =>
        valueOf(await client.callTool({ name: listed.name, arguments: input }, undefined, { signal })),
    }),
  ]);
  return Object.fromEntries(entries);
}

exports.mcpTools = mcpTools;
