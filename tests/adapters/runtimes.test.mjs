// The client in bundles, under Bun, and on hosts that have less than this one.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { exec, newFolder, root, startDaemon } from "../../clients/node/tests/support/daemon.mjs";
import { startSecureDaemon } from "../../clients/node/tests/support/tls.mjs";

const daemon = await startDaemon({ remote: true });
const secure = await startSecureDaemon();
const { url, token } = daemon.address;
const folder = newFolder();
const source = (path) => JSON.stringify(join(root, "clients/node/src", path));

// It ends only if a client that is not closed keeps no process alive.
const main = join(folder, "main.mjs");
writeFileSync(
  main,
  `import { Sandbox, tool } from ${source("index.mjs")};
  import { codeTool } from ${source("adapters/ai/index.js")};
  const tools = { size: tool({ inputSchema: { type: "string" }, execute: (text) => text.length }) };
  (async () => {
    for (const options of JSON.parse(process.argv[2])) {
      const [open, closing] = [1, 2].map(() => new Sandbox({ onWarning() {}, retries: 0, limits: { timeoutMs: 60000 }, ...options }));
      const { value, error } = await open.execute("tools.size(data)", "é".repeat(300000), { tools });
      console.log(value ?? error.hint, (await codeTool(closing).execute({ code: "6 * 7" }).catch(() => ({}))).value);
      await closing.close();
    }
  })();`,
);

const EVERY_WAY = [
  { socket: daemon.socket },
  { url, token },
  { private: true, settings: { "pool.warm": 1 } },
  { url: secure.url, token, caFile: secure.cert },
  { url: secure.url, token },
  { url: secure.url.replace("127.0.0.1", "localhost"), token, caFile: secure.cert },
];
const EXPECTED = /^(300000 42\n){4}If a private CA .*\nUse a host name .*\n$/;
const outputOf = async (program, args, ways) =>
  (await exec(program, [...args, JSON.stringify(ways)], { timeout: 120_000 })).stdout;

for (const [format, name] of [
  ["esm", "bundle.mjs"],
  ["cjs", "bundle.cjs"],
]) {
  test(`bundled by esbuild as ${format}, it reaches a daemon in every way`, async () => {
    const outfile = join(folder, name);
    const { warnings } = buildSync({
      entryPoints: [main],
      bundle: true,
      platform: "node",
      format,
      minify: true,
      outfile,
    });
    assert.deepEqual(warnings, []);
    assert.match(await outputOf(process.execPath, [outfile], EVERY_WAY), EXPECTED);
  });
}

const bun =
  process.env.BUN ??
  join(import.meta.dirname, `node_modules/@oven/bun-linux-${process.arch.replace("arm", "aarch")}/bin/bun`);

test(
  "under Bun it reaches a daemon in every way",
  { skip: !existsSync(bun) && "there is no Bun for this host" },
  async () => {
    assert.match(await outputOf(bun, ["--no-install", main], EVERY_WAY), EXPECTED);
  },
);

test("on another system, with no file or program within reach, a URL works and the default points to it", async () => {
  const elsewhere = `--import=data:text/javascript,Object.defineProperty(process, "platform", { value: "darwin" })`;
  const confined = [
    "--permission",
    "--allow-net",
    `--allow-fs-read=${join(root, "clients/node")}`,
    `--allow-fs-read=${main}`,
  ];
  assert.match(
    await outputOf(process.execPath, [...confined, elsewhere, main], [{ url, token }, {}]),
    /^300000 42\nsandboxd runs on Linux\. .*SANDBOXD_URL/,
  );
});
