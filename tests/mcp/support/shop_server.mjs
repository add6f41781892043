// A server to wrap, on the official SDK. With the argument "stateless" it refuses `initialize`.

import { fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (words) => ({ content: [{ type: "text", text: words }] });
const objectOf = (properties) => fromJsonSchema({ type: "object", properties, required: Object.keys(properties) });

function createServer() {
  const server = new McpServer({ name: "shop", version: "1" });
  const add = (name, handler, details = {}) => server.registerTool(name, details, handler);
  add("get-price", ({ sku }) => ({ content: [], structuredContent: { cents: sku.length * 100 } }), {
    description: "Looks up what an article costs.",
    inputSchema: objectOf({ sku: { type: "string" } }),
    outputSchema: objectOf({ cents: { type: "number" } }),
  });
  const { SHOP_KEY: key, SANDBOXD_TOKEN: token = null } = process.env;
  add("whoami", () => text(JSON.stringify({ pid: process.pid, key, token, folder: process.cwd() })));
  add("photo", () => ({ content: [{ type: "image", mimeType: "image/png", data: "AA==" }] }));
  add("refuse", () => ({ ...text("Sold out."), isError: true }));
  add("crash", () => process.exit(7));
  add("hang", ({ mcpReq }) => {
    console.error("hanging");
    return new Promise(() => mcpReq.signal.addEventListener("abort", () => console.error("cancelled")));
  });
  add("grow", () => (add("extra", () => text("new")), text("grown")));
  return server;
}

serveStdio(createServer, { legacy: process.argv[2] === "stateless" ? "reject" : "serve" });
