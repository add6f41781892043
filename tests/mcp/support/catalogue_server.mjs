// A server to wrap that keeps to no SDK: it writes a banner, asks its client things, and lists many tools in pages.

import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const inputSchema = { type: "object", properties: { id: { type: "integer", description: "Of the record." } } };
const names = ["a-b", "a_b", "refund_invoice", ...Array.from({ length: 297 }, (_, number) => `report_${number}`)];
const answers = {};

console.log("Catalogue, ready.");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (!method) answers[id] = result ?? error.code;
  if (method === "initialize") {
    send({ id, result: { protocolVersion: "2024-11-05", capabilities: { tools: {} } } });
    for (const asked of ["ping", "roots/list"]) send({ id: asked, method: asked });
  } else if (method === "tools/list") {
    const start = Number(params.cursor ?? 0);
    const tools = names.slice(start, start + 100).map((name) => ({ name, description: `Does ${name}.`, inputSchema }));
    send({ id, result: { tools, nextCursor: start < 200 ? `${start + 100}` : undefined } });
  } else if (params?.name === "report_0") {
    send({ id, error: { code: -32601, message: "Gone." } });
  } else if (method === "tools/call") {
    send({ id, result: { content: [], structuredContent: { name: params.name, answers } } });
  }
}
// It outstays the end of its input, and SIGTERM.
process.on("SIGTERM", () => {});
console.error(`lingering as ${process.pid}`);
setTimeout(() => {}, 60_000);
