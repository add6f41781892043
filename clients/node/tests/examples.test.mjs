import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { daemonFor, exec, newFolder, root } from "./support/daemon.mjs";

const example = (name) => join(root, "examples", name);

/** Starts the web route, and gives a function that posts a script to it. */
async function pdfRoute(t, env) {
  const options = { env: { ...process.env, PORT: "0", ...env }, stdio: ["ignore", "pipe", "ignore"] };
  const server = spawn(process.execPath, [example("pdf_route.mjs")], options);
  t.after(() => server.kill());
  const [address] = await once(server.stdout, "data");
  return (body) => fetch(`${String(address).trim()}/pdf?customer=Ada`, { method: "POST", body });
}

test("the agent's code calls its two tools", async () => {
  const { stdout, stderr } = await exec(process.execPath, [example("agent.mjs")]);
  assert.equal(stdout, '{"dollars":232}\n');
  assert.match(stderr, /\[status\] converting 2 orders/);
});

test("the web route returns a PDF, and 422 for the script's fault", async (t) => {
  const post = await pdfRoute(t);
  const made = await post(readFileSync(example("invoice.js")));
  assert.match(await made.text(), /^%PDF-.*%%EOF\s*$/s);
  assert.deepEqual([made.status, made.headers.get("content-type")], [200, "application/pdf"]);

  const failed = await post("\ndata.customer.address.street");
  const { error } = await failed.json();
  assert.deepEqual([failed.status, error.code, error.line], [422, "RUNTIME", 2]);
  for (const noPdf of ["'text'", "new Uint8Array(9)"]) assert.equal((await post(noPdf)).status, 422);
  assert.equal((await post(" ".repeat(512 * 1024 + 1))).status, 413);
});

test("the web route returns 500 for our fault, and keeps the cause to itself", async (t) => {
  const post = await pdfRoute(t, { SANDBOXD_PROGRAM: join(newFolder(), "none") });
  const failed = await post("1");
  assert.deepEqual(
    [failed.status, await failed.json()],
    [500, { error: { message: "The fault is ours, not the script's." } }],
  );
});

const skip = Boolean(spawnSync("socat", ["-V"]).error) && "socat is not installed: see scripts/install-test-tools";

test("socat runs a job", { skip }, async (t) => {
  const { stdout } = await exec(example("socat.sh"), [(await daemonFor(t)).socket]);
  assert.deepEqual(JSON.parse(stdout).result.value, [1, 4, 9]);
});
