// HTTP clients and an API's SDK, bundled for Node, against a server on loopback.

import { deepEqual, equal } from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileWith, startScene } from "../network/support/scene.mjs";
import { startServer } from "../network/support/servers.mjs";
import { bundleOf } from "./bundles.mjs";

const require = createRequire(import.meta.url);
function completions(_, response) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const content of ["a", "b"])
    response.write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
  response.end("data: [DONE]\n\n");
}
const { origin, requests } = await startServer({ routes: { completions } });

const uses = {
  async axios(axios, origin) {
    const client = axios.create({ baseURL: origin, timeout: 60_000, proxy: false });
    const posted = (await client.post("/redirect?code=307&to=echo", { a: "é" }, { params: { b: 1 } })).data;
    const form = new FormData();
    form.append("field", "value");
    return [
      [posted.method, posted.body, posted.headers["content-type"]],
      (await client.get("/encoded?as=br", { responseType: "arraybuffer" })).data.length,
      (await client.post("/mirror", form)).data.includes('name="field"\r\n\r\nvalue'),
      (await client.get("/text", { adapter: "fetch" })).data,
      await client.get("/status?code=404").catch((error) => [error.code, error.response.status]),
      await client.get("/silent", { timeout: 20 }).catch((error) => error.code),
    ];
  },
  async "node-fetch"({ default: fetch }, origin) {
    const { method, body } = await (await fetch(`${origin}/echo`, { method: "PUT", body: "b" })).json();
    return [method, body, (await (await fetch(`${origin}/redirect?to=encoded?as=gzip`)).arrayBuffer()).byteLength];
  },
  async openai({ OpenAI }, origin) {
    const client = new OpenAI({ baseURL: origin, apiKey: "unused" });
    const words = [];
    for await (const { choices } of await client.chat.completions.create({ model: "m", messages: [], stream: true })) {
      words.push(choices[0].delta.content);
    }
    return words;
  },
};

const bundles = await Promise.all(Object.keys(uses).map(bundleOf));
const secrets = { key: { origin, header: "Authorization", file: fileWith("Bearer real") } };
const { valueOf } = await startScene(
  { api: { allow: [origin], secrets } },
  { settings: [`profiles.npm.libraries=${JSON.stringify(bundles)}`] },
);

for (const [index, [name, use]] of Object.entries(uses).entries()) {
  test(name, async () => {
    const code = `Object.values({ ${use} })[0](require("${name}"), data)`;
    const value = await valueOf(code, origin, { profile: "npm" });
    equal(requests.at(-1).headers.authorization, "Bearer real");
    deepEqual(value, await use(require(bundles[index]), origin));
  });
}
