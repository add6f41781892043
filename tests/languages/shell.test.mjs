import { deepEqual, equal, match, ok } from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { startDaemon } from "../support/daemon.mjs";
import { newFolder } from "../support/processes.mjs";
import { speaking } from "./support/daemon.mjs";
import { GIT_ENV, runNative, scriptsIn } from "./support/scripts.mjs";

const daemon = await startDaemon({ settings: ["workspace.max_size=4MB"] });
const { execute, valueOf, errorOf } = speaking(daemon, "shell");
const outputOf = async (code, more) => (await valueOf(code, more)).stdout;

function checkRepository(files) {
  const folder = newFolder();
  for (const [path, { $bytes }] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), $bytes, "base64");
  }
  const { status, stderr } = runNative("git", ["fsck", "--strict", "--no-dangling"], folder);
  deepEqual([status, stderr], [0, ""]);
}

// Later versions of git reword their advice.
const withoutAdvice = (text) => text.replace(/^ {2}\(use "git .*\n/gm, "");

const missing = ["bc", "envsubst", "column", "jq", "patch", "strings", "xxd"].filter(
  (name) => runNative(name, ["--version"]).error,
);

function whyNotJudged(code) {
  const name = missing.find((each) => new RegExp(`\\b${each}\\b`).test(code));
  return name && `${name} is not installed`;
}

const [, fixture, ...oneLiners] = readFileSync(join(import.meta.dirname, "scripts/one_liners.txt"), "utf8")
  .trim()
  .split("\n");

// Many run in one job, since most of the cost is in starting it. Those that cannot be judged here run alone.
const groups = Map.groupBy(
  oneLiners.map(
    (line, at) => `echo "line ${at + 3}"; mkdir ${at}; (cd ${at}; ${fixture}\n${line}\n); echo "status $?"`,
  ),
  (code, at) => (whyNotJudged(code) ? `one-liner ${at + 3}` : `one-liners, part ${Math.floor(at / 40) + 1}`),
);

for (const [name, code] of [
  ...scriptsIn("shell.txt"),
  ...groups.entries().map(([title, all]) => [title, all.join("\n")]),
]) {
  test(`prints what bash does: ${name}`, { skip: whyNotJudged(code) }, async () => {
    const native = runNative("bash", ["-c", code]);
    const usesGit = name.startsWith("git:");
    const { value, files } = await execute(code, { env: GIT_ENV, collect: usesGit ? [".git"] : undefined });
    equal(withoutAdvice(value.stdout), withoutAdvice(native.stdout), value.stderr);
    equal(value.exitCode, native.status);
    if (usesGit) checkRepository(files);
  });
}

test("the value is the output and the status, and is not logged again", async () => {
  const { value, logs } = await execute("Run:\n```bash\r\necho out\r\necho err >&2; exit 3\r\n```");
  deepEqual([value, logs], [{ stdout: "out\n", stderr: "err\n", exitCode: 3 }, []]);
  equal(await outputOf("cat <<'E'\n```sh\nx\n```\nE"), "```sh\nx\n```\n");
  const error = await errorOf("echo a\nif true; then\n");
  deepEqual([error.code, error.line], ["SYNTAX", 2]);
});

test("data is standard input, and env the variables", async () => {
  equal(await outputOf("cat", { data: "é\n" }), "é\n");
  equal(await outputOf("jq -c .a", { data: { a: [1] } }), "[1]\n");
  equal(await outputOf("base64", { data: { $bytes: "/wA=" } }), "/wA=\n");
  equal(await outputOf("bash -c 'echo $A'; date -d @0 +%H", { env: { A: "é" }, timeZone: "Asia/Tokyo" }), "é\n09\n");
});

test("a missing command is status 127, with a hint", async () => {
  const { exitCode, stderr } = await valueOf("python3 a.py; make");
  equal(exitCode, 127);
  match(
    stderr,
    /python3: command not found\nhint: .*language: "python".*\nbash: make: command not found\nhint: .*git, grep/,
  );
});

test("output is cut to fit the result", async () => {
  const value = await valueOf("yes 'é\"' | head -n 5000; echo why >&2", { limits: { maxResultBytes: 1000 } });
  deepEqual([value.truncated, value.stderr], [true, "why\n"]);
  ok(Buffer.byteLength(JSON.stringify(value)) > 990 && 'é"\n'.repeat(5000).startsWith(value.stdout));
});

test("what was written before a timeout is in the log, once", async () => {
  const script =
    "f() { echo a; echo hidden > f; x=$(echo hidden); echo b | cat; }; f; for i in c; do echo $i >&2; while :; do :; done; done";
  const { error, logs } = await execute("bash s.sh", { files: { "s.sh": script }, limits: { cpuMs: 1000 } });
  deepEqual(
    [error.code, logs.map(({ level, message }) => `${level} ${message}`)],
    ["TIMEOUT", ["log a", "log b", "error c"]],
  );
});

test("a hog is MEMORY, and the quota holds", async () => {
  equal(
    (await errorOf('x=$(seq 100000); a=(); while :; do a+=("$RANDOM${x^^}"); done', { limits: { memoryMb: 16 } })).code,
    "MEMORY",
  );
  const { stdout, stderr } = await valueOf(
    "cp /dev/zero a; for i in 1 2 3 4 5; do cat a >> b; done; echo $?; ln -s / l; cat ../../etc/passwd",
  );
  equal(stdout, "1\n");
  match(stderr, /EDQUOT|ENOSPC/);
});

test("a session keeps its directory, variables and functions, but not its options", async () => {
  const { session } = await daemon.call("session.open", { language: "shell" });
  await valueOf("set -e; mkdir d; cd d; export A=1; f() { echo f; }; exit 1", { session, env: { JOB: "1" } });
  equal(await outputOf("false; pwd; bash -c 'echo $A'; f; echo \"[$JOB]\"", { session }), "/d\n1\nf\n[]\n");
});

test("a command refuses an option that it lacks, and lists those that it has", async () => {
  for (const command of ["ls -i", "sed -z p", "sort -R", "grep -b a", "cp -l a b", "date -s 0"]) {
    const { exitCode, stderr } = await valueOf(command);
    equal(exitCode, 2, command);
    match(stderr, /is not supported\nhint: \w+ takes -/);
  }
});

test("a patch that does not apply changes no file", async () => {
  const patch = "--- a\n+++ a\n@@ -1 +1 @@\n-1\n+2\n--- b\n+++ b\n@@ -1 +1 @@\n-other\n+2\n";
  equal(await outputOf("patch; echo $?; cat a b", { data: patch, files: { a: "1\n", b: "1\n" } }), "1\n1\n1\n");
});

test("git needs no identity, and refuses what it does not support", async () => {
  const start = "git init -q && echo hi > a && git add . && git commit -qm first && ";
  equal(await outputOf(`${start}git log -3 --format='%s %an'`), "first sandbox\n");
  for (const [command, status, message] of [
    ["git log --follow a", 129, /--follow is not supported/],
    ["git commit -S -m x", 129, /-S is not supported/],
    ["git log --format=%G?", 128, /%G is not supported/],
    ["git bisect start", 1, /'bisect' is not supported/],
    ["git rebase -i HEAD", 129, /-i is not supported/],
    ["git stash branch b", 1, /'stash branch' is not supported/],
    ["printf -- '--- /dev/null\\n+++ b/.git/x\\n@@ -0,0 +1 @@\\n+a\\n' | git apply", 1, /invalid path/],
    ["git branch ../../x", 128, /not a valid branch name/],
    ["git clone git@example.test:a.git b", 128, /only http and https/],
  ]) {
    const { exitCode, stderr } = await valueOf(start + command);
    equal(exitCode, status, command);
    match(stderr, message);
  }
});

test("describe has a prompt for the shell", async () => {
  const { profile, language, libraries, prompt } = await daemon.call("describe", { language: "shell" });
  deepEqual([profile, language, libraries.includes("git")], ["shell", "shell", true]);
  match(prompt, /^Write a bash script[^]*jq/);
});
