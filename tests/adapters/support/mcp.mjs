import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";

export const ABOUT = { name: "test", version: "1" };

/** The official client, connected to `server`. */
export async function clientOf(server) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client(ABOUT);
  await Promise.all([server.connect(far), client.connect(near)]);
  return client;
}
