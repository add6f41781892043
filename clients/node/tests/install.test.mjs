import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { exec, newFolder, program, root } from "./support/daemon.mjs";

// Offline and with an empty cache, npm fails if it wants any other package.
const env = {
  ...process.env,
  npm_config_offline: "true",
  npm_config_cache: newFolder(),
  npm_config_update_notifier: "false",
};
const npm = (cwd, ...args) => exec("npm", [...args, "--no-audit", "--no-fund"], { cwd, env });

const FIRST_CALL = `
  import { createRequire } from "node:module";
  import * as imported from "sandboxd";
  import { codeTool } from "sandboxd/ai";
  import { codemodeExecutor } from "sandboxd/cloudflare";
  import { isolateDriver } from "sandboxd/tanstack";
  const required = createRequire(import.meta.url)("sandboxd");
  const sandbox = new imported.Sandbox({ private: true });
  console.log(await sandbox.run("d => d.length", [1, 2]));
  console.log(Object.keys(required).filter((name) => required[name] === imported[name]).join());
  console.log(codeTool.name, codemodeExecutor.name, isolateDriver.name);`;

async function assertInstalls(source, sourceFolder) {
  const cwd = newFolder();
  writeFileSync(join(cwd, "package.json"), "{}");
  writeFileSync(join(cwd, "main.mjs"), FIRST_CALL);
  await npm(cwd, "install", source);
  const { stdout } = await exec(process.execPath, ["main.mjs"], { cwd });
  assert.equal(
    stdout,
    "2\nSandbox,SandboxEngine,SandboxError,mcpTools,tool,withSignal\ncodeTool codemodeExecutor isolateDriver\n",
  );

  const installed = join(cwd, "node_modules/sandboxd");
  for (const types of ["index.d.ts", "index.d.mts"]) assert.ok(existsSync(join(installed, sourceFolder, types)));
  assert.deepEqual(
    readdirSync(join(installed, sourceFolder, "..")).filter((name) => name === "tests"),
    [],
  );
  const { version } = JSON.parse(readFileSync(join(installed, "package.json")));
  // Between releases, the program's version goes on with its commit.
  assert.equal((await exec(program, ["--version"])).stdout.trim().split(/[-+]/)[0], `sandboxd ${version}`);
}

test("the package installs from npm pack, for import and for require", async () => {
  const folder = newFolder();
  await npm(folder, "pack", join(root, "clients/node"));
  await assertInstalls(join(folder, readdirSync(folder)[0]), "src");
});

test("the package installs from a git URL, with nothing to build or fetch", async () => {
  // A repository of its own holds the files as they are now, committed or not.
  const cwd = newFolder();
  for (const name of ["package.json", "package-lock.json", ".gitignore", "clients/node"]) {
    cpSync(join(root, name), join(cwd, name), { recursive: true });
  }
  const ownSettings = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) => exec("git", args, { cwd, env: ownSettings });
  await git("init");
  await git("add", ".");
  await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Test");
  await assertInstalls(`git+file://${cwd}`, "clients/node/src");
});
