import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Sandbox } from "sandboxd";
import { newFolder, PATIENT, program, runModule, until } from "./support/daemon.mjs";

function privateSandbox(t, options) {
  const sandbox = new Sandbox({ private: true, limits: PATIENT, onWarning() {}, ...options });
  t.after(() => sandbox.close());
  return sandbox;
}

function isRunning(pid) {
  try {
    return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

test("first calls share one private daemon, which close ends", async (t) => {
  const sandbox = privateSandbox(t, { settings: { "pool.warm": 1 } });
  const [first, second, value] = await Promise.all([sandbox.status(), sandbox.status(), sandbox.run("6 * 7")]);
  assert.deepEqual([first.pid, first.pool.warm, value, isRunning(first.pid)], [second.pid, 1, 42, true]);
  await sandbox.close();
  assert.equal(isRunning(first.pid), false);
});

test("it is found on PATH, ends with the program however that ends, and leaves no folder", async () => {
  for (const ending of ["", "process.kill(process.pid, 'SIGKILL')"]) {
    const TMPDIR = newFolder();
    const { stdout } = await runModule(
      `import { Sandbox } from "sandboxd";
      process.stdout.write(String((await new Sandbox({ private: true }).status()).pid), () => { ${ending} });`,
      { TMPDIR, SANDBOXD_PROGRAM: "", PATH: dirname(program) },
    ).catch((killed) => killed);
    assert.match(stdout, /^\d+$/);
    await until(() => !isRunning(stdout));
    assert.deepEqual(readdirSync(TMPDIR), []);
  }
});

test("missing confinement is shown once, and a TMPDIR that cannot hold a socket does no harm", async () => {
  const { stderr } = await runModule(
    `import { Sandbox } from "sandboxd";
    const sandbox = new Sandbox({ private: true, settings: { "confinement.cgroups": "off" } });
    await sandbox.status();
    await sandbox.status();
    await sandbox.close();`,
    { TMPDIR: join(newFolder(), "x".repeat(120)) },
  );
  assert.equal(stderr.match(/SandboxWarning: cgroups are not in force/g).length, 1);
});

test("one that has ended is replaced", async (t) => {
  const sandbox = privateSandbox(t);
  const { pid } = await sandbox.status();
  process.kill(pid);
  await until(() => !isRunning(pid));
  assert.equal(await sandbox.run("1"), 1);
  assert.notEqual((await sandbox.status()).pid, pid);
});

test("one that cannot start is UNAVAILABLE, with its reason", async (t) => {
  const missing = privateSandbox(t, { program: join(newFolder(), "none") });
  await assert.rejects(missing.run("1"), { code: "UNAVAILABLE", message: /none ENOENT/, hint: /SANDBOXD_PROGRAM/ });
  const misconfigured = privateSandbox(t, { settings: { "pool.wram": 1 } });
  await assert.rejects(misconfigured.run("1"), { code: "UNAVAILABLE", retryable: false, message: /pool\.wram/ });
});

test("a signal and close each end the wait for its start", async (t) => {
  const sandbox = privateSandbox(t);
  const controller = new AbortController();
  const [cancelled, closed] = [sandbox.execute("1", null, { signal: controller.signal }), sandbox.execute("1")];
  controller.abort();
  assert.equal((await cancelled).error.code, "ABORTED");
  await sandbox.close();
  assert.equal((await closed).error.code, "ABORTED");
});
