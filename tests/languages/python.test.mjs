import { deepEqual, doesNotMatch, equal, match, notEqual, ok, rejects } from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Sandbox } from "../../clients/node/src/index.mjs";
import { PATIENT, startDaemon } from "../support/daemon.mjs";
import { newFolder, sandboxctl } from "../support/processes.mjs";
import { speaking } from "./support/daemon.mjs";
import { runNative, scriptsIn } from "./support/scripts.mjs";

const folder = newFolder();

function wheel(name, files) {
  const source = newFolder();
  mkdirSync(join(source, name));
  for (const [file, content] of Object.entries(files)) writeFileSync(join(source, name, file), content);
  const path = join(folder, `${name}-1.0-py3-none-any.whl`);
  equal(runNative("python", ["-m", "zipfile", "-c", path, name], source).status, 0);
  return path;
}

// A side module, as Emscripten links them: (func (export "answer") (result i32) i32.const 42)
const SIDE_MODULE =
  "0061736d01000000000f0864796c696e6b2e300104000000000105016000017f03020100070a0106616e7377657200000a06010400412a0b";
writeFileSync(join(folder, "warm.py"), "import greeter\ngreeter.warmed = True");

const daemon = await startDaemon({
  settings: [
    "profiles.mine.extends=python",
    `profiles.mine.libraries=${wheel("greeter", { "__init__.py": "text = 'hello'", "native.so": Buffer.from(SIDE_MODULE, "hex") })}`,
    `profiles.mine.warmup=${join(folder, "warm.py")}`,
    "profiles.wrong.extends=python",
    `profiles.wrong.libraries=${wheel("linux", { "fast.so": "\x7fELF" })}`,
  ],
});
const { execute, valueOf, errorOf } = speaking(daemon, "python");
const openSession = async (terms) => ({ session: (await daemon.call("session.open", terms)).session });
const messagesIn = ({ logs }) => logs.map(({ level, message }) => `${level}: ${message}`);

test("nothing starts until it is used", async () => {
  const { templates } = await daemon.call("status");
  deepEqual(
    templates.filter(({ pid }) => pid).map(({ profile }) => profile),
    ["default"],
  );
});

for (const [name, code] of scriptsIn("python.txt")) {
  test(`prints what a native Python does: ${name}`, async () => {
    writeFileSync(join(folder, "script.py"), code);
    const native = runNative("python", ["-B", join(folder, "script.py")]);
    equal(native.status, 0, native.stderr);
    const { error, logs } = await execute(code);
    equal(error, undefined);
    equal(logs.flatMap(({ level, message }) => (level === "log" ? `${message}\n` : [])).join(""), native.stdout);
  });
}

test("code runs in the shapes that models write", async () => {
  for (const [code, expected] of [
    ["import statistics\nstatistics.mean(data)", 2],
    ["def main(rows):\n    return len(rows)", 2],
    ["def helper(): return 1\nasync def main():\n    return helper()", 1],
    ['"""Docs."""\nLIMIT = 2\ndef over(rows): return [r for r in rows if r > LIMIT]', [3]],
    ["calls = []\ndef once(): calls.append(1); return len(calls)\nresult = once()", null],
    ['def main(): return 5\nif __name__ == "__main__":\n    main()', 5],
    ["lambda rows: rows[0]", 1],
    [
      "n: int = 1\ndef get(): return n\nfor x in data:\n    try:\n        if x > 1: return get() + x\n    except: pass",
      4,
    ],
    ["from math import *\nimport asyncio\nawait asyncio.sleep(0)\nreturn floor(pi)", 3],
    ["import asyncio\nasync def f(): return 7\nawait asyncio.sleep(0)\nasyncio.run(f()) + await f()", 14],
    ["import asyncio\nasyncio.get_event_loop().run_until_complete(asyncio.sleep(0, 8))", 8],
    ["import sys\nsys.exit(0)\n1", null],
    ["import os\nos._exit(0)\n1", null],
    ["Here's how:\n```python\nsum(range(4))\n```\nThat's all.", 6],
    ["```bash\npip install x\n```\n```py\n1\n```", 1],
    ['text = """\n```python\nx\n```\n"""\nlen(text)', 17],
    ['```python\ntext = """\n```\n"""\nlen(text)\n```', 5],
    ["\ufeffx = 1\r\nx + 1\r\n", 2],
    ["import json, sys\njson.load(sys.stdin)", [1, 3]],
    ["# nothing", null],
  ]) {
    deepEqual(await valueOf(code, { data: [1, 3] }), expected, code);
  }
  equal(await valueOf("1", { form: "body" }), null);
});

test("values go in and out without loss", async () => {
  const data = {
    none: null,
    big: { $bigint: "9".repeat(5000) },
    bytes: { $bytes: "/wA=" },
    tag: { $literal: { $bytes: "x" } },
    text: "é🙂",
  };
  deepEqual(await valueOf("data", { data }), data);
  deepEqual(
    await valueOf("[data['none'] is None, data['bytes'] == b'\\xff\\0', limit + 1]", { data, globals: { limit: 1 } }),
    [true, true, 2],
  );
  for (const [code, expected] of [
    [
      "[2**53 - 1, -2**53, 0.1234567890123456789]",
      [2 ** 53 - 1, { $bigint: "-9007199254740992" }, 0.12345678901234568],
    ],
    ["(1, {3, 2}, range(2), float('nan'), (c for c in 'ab'))", [1, [2, 3], [0, 1], null, ["a", "b"]]],
    [
      "import datetime as d, decimal\n[d.date(2024, 2, 29), d.datetime(2024, 1, 1, tzinfo=d.UTC), decimal.Decimal('1.10')]",
      ["2024-02-29", "2024-01-01T00:00:00+00:00", "1.10"],
    ],
    ["import dataclasses\n@dataclasses.dataclass\nclass P:\n    x: bytes\nP(b'hi')", { x: { $bytes: "aGk=" } }],
    ["[{1: 2}, {(1, 2): 3}]", [{ 1: 2 }, [[[1, 2], 3]]]],
  ]) {
    deepEqual(await valueOf(code), expected, code);
  }
  match((await errorOf("x = []; x.append(x); x")).message, /circular/);
  equal((await errorOf("data", { data: [{ $bytes: "!" }] })).code, "INVALID_DATA");
  equal(
    (await errorOf("import itertools; itertools.count()", { limits: { maxResultBytes: 1000 } })).code,
    "OUTPUT_TOO_LARGE",
  );
});

test("print and logging are the log, and outlive a timeout", async () => {
  const code =
    "import logging, sys\nlogging.warning('w')\nprint('e', file=sys.stderr)\nreport_status('k', 'm')\nprint('a', 1, end='')";
  deepEqual(messagesIn(await execute(code)), ["warn: WARNING:root:w", "error: e", "status: m", "log: a 1"]);
  const endless = await execute("print('before')\nwhile True: pass", { limits: { cpuMs: 300 } });
  deepEqual([endless.error.code, messagesIn(endless)], ["TIMEOUT", ["log: before"]]);
  match(
    messagesIn(await execute("import asyncio\nasyncio.ensure_future(asyncio.sleep(99))\n1"))[0],
    /dropped 1 pending task/,
  );
});

test("an error has the script's place, its own frames and a hint", async () => {
  const error = await errorOf(
    "```python\nimport asyncio\nasync def f(rows):\n    return 'é🙂' + rows[3]\nasyncio.run(f([]))\n```",
  );
  deepEqual([error.code, error.name, error.line, error.column], ["RUNTIME", "IndexError", 4, 20]);
  deepEqual(error.stack.match(/File .*/g), ['File "script.py", line 5, in <module>', 'File "script.py", line 4, in f']);
  for (const [code, expected, hint] of [
    ["def f(:\n  pass", "SYNTAX", /^$/],
    ["const a = 1;", "SYNTAX", /JavaScript/],
    ["```js\n1\n```", "SYNTAX", /language: "javascript"/],
    ["import pandas", "RUNTIME", /openpyxl.*numpy and pandas are not included/],
    ["import subprocess; subprocess.run(['ls'])", "RUNTIME", /language: "shell"/],
    ["import os; os.system('ls')", "RUNTIME", /language: "shell"/],
    ["import socket; socket.socket()", "RUNTIME", /Only HTTP/],
    ["import threading; threading.Thread().start()", "RUNTIME", /one thread/],
    ["total = 1; totl", "RUNTIME", /Did you mean: 'total'/],
    ["tools.search", "RUNTIME", /no tools/],
    ["import sys; sys.exit(3)", "RUNTIME", /^$/],
  ]) {
    const found = await errorOf(code);
    deepEqual([found.code, found.line], [expected, 1], code);
    match(found.hint ?? "", hint);
    doesNotMatch(found.stack ?? "", /pyodide|_sandbox/);
  }
  match((await errorOf("import asyncio; await asyncio.Event().wait()")).message, /no timer or tool call/);
});

test("Python or a shell script that is sent as JavaScript gets a hint", async () => {
  const hintFor = async (code) => (await daemon.call("execute", { code })).error.hint ?? "";
  for (const code of [
    "import json\nprint(json.dumps(1))",
    "def f(x):\n  return x",
    "```python\n1\n```",
    "# Add them up\ntotal = 0\nfor row in data:\n  total += row",
    "# A comment\n1",
    '"""Docs."""\n1',
    "[row['n'] for row in data]",
    "sorted(data, key=lambda row: row[0])",
    "x = 1\nlabel = f'{x} rows'",
    "data[1:]",
    "1 if data else 0",
    "print('hi')",
    "len(data)",
    "done = True",
  ]) {
    match(await hintFor(code), /language: "python"/, code);
  }
  for (const code of ["ls -la | wc -l", "#!/bin/bash\nx=1; echo $x", "set -e\nmkdir out"])
    match(await hintFor(code), /language: "shell"/, code);
  for (const code of [
    "const a = ;",
    "const text = `\ndef f():\n`;\nlet let;",
    "for (const a of b) {",
    "x = a ? b[c ? 1 : 2] : ;",
  ])
    doesNotMatch(await hintFor(code), /Python|shell/, code);
});

test("deep recursion is a RecursionError", async () => {
  for (const deep of [
    "def f(): f()",
    "@functools.cache\ndef f(n=0): f(n + 1)",
    "sys.setrecursionlimit(10**6)\n@functools.cache\ndef f(n=0): f(n + 1)",
    "sys.setrecursionlimit(10**6)\ndef f(): sum(f() for _ in [1])",
    "class A:\n  def __repr__(self): return repr(self)\nf = A().__repr__",
  ]) {
    equal(
      await valueOf(`import functools, json, sys\n${deep}\ntry: f()\nexcept RecursionError: return 'caught'`),
      "caught",
      deep,
    );
  }
  for (const use of ["json.loads('[' * 10**5)", "repr(x)", "json.dumps(x)", "pickle.dumps(x)", "x == [x]"]) {
    const code = `import functools, json, pickle\nx = functools.reduce(lambda x, _: [x], range(10**5), [])`;
    equal(await valueOf(`${code}\ntry: ${use}\nexcept RecursionError: return 'caught'`), "caught", use);
  }
});

test("tools are awaited, alone or together", async () => {
  await using sandbox = new Sandbox({ socket: daemon.socket, language: "python", limits: PATIENT });
  const { promise: bothCalled, resolve } = Promise.withResolvers();
  const tools = {
    echo: (...values) => values,
    first: () => bothCalled,
    db: { second: () => resolve(1) },
    fail: () => Promise.reject(new Error("no")),
  };
  const run = (code) => sandbox.run(code, undefined, { tools });
  deepEqual(await run("await tools.echo(1, 2**70, None, k='é')"), [1, 2n ** 70n, null, { k: "é" }]);
  deepEqual(await run("import asyncio\nawait asyncio.gather(tools.first(), tools.db.second())"), [1, null]);
  deepEqual(await run("import asyncio\nasyncio.run(tools.echo())"), []);
  deepEqual(await run("try: await tools.fail()\nexcept ToolError as e: return [str(e), e.tool]"), ["no", "fail"]);
  await rejects(run("tools.echo(1)[0]"), { hint: /await is missing/ });
  match((await sandbox.describe()).prompt, /^Write Python[^]*openpyxl/);
});

test("a job has its own variables, zone and files", async () => {
  const code = `import datetime, os, time
open("/tmp/out", "w").write(open("in").read()); kept = open("unclosed", "w"); kept.write("x")
[dict(os.environ), str(datetime.datetime.fromtimestamp(0)), time.tzname[0], os.getcwd()]`;
  const { value, files } = await execute(code, {
    env: { A: "é" },
    timeZone: "Asia/Tokyo",
    files: { in: "hi" },
    collect: ["tmp/out", "unclosed"],
  });
  deepEqual(value, [{ A: "é" }, "1970-01-01 09:00:00", "JST", "/"]);
  deepEqual(files, { "tmp/out": { $bytes: "aGk=" }, unclosed: { $bytes: "eA==" } });
});

test("every job has its own random numbers, in a rewound worker too", async () => {
  const code = `import os, random, sqlite3, tempfile, uuid
[random.random(), os.urandom(8), uuid.uuid4(), tempfile.mktemp(), open("/dev/urandom", "rb").read(8), sqlite3.connect("").execute("select random()").fetchone()]`;
  const draws = [];
  for (const isolation of ["process", "process", "tenant", "tenant", "tenant"])
    draws.push(...(await valueOf(code, { isolation, tenant: "t" })));
  equal(new Set(draws.map((draw) => JSON.stringify(draw))).size, draws.length);
});

test("a session keeps variables but not inputs, and its clock goes forward", async () => {
  const inSession = await openSession({ language: "python" });
  equal(
    await valueOf("import time\nrows = data\nthen = time.monotonic()\ndef main(): return 1", {
      ...inSession,
      data: [1],
      globals: { g: 1 },
    }),
    null,
  );
  equal((await errorOf("1 / 0", inSession)).name, "ZeroDivisionError");
  const code = "[rows, data, 'g' in globals(), time.monotonic() > then, main()]";
  deepEqual(await valueOf(code, { ...inSession, language: undefined }), [[1], null, false, true, 1]);
});

test("a hog or a broken interpreter costs a session its worker, and no more", async () => {
  const inSession = await openSession({});
  for (const [code, expected] of [
    ["x = []\nwhile True: x.append(bytearray(10**6))", "MEMORY"],
    ["import os; os.abort()", "RUNTIME"],
  ]) {
    const { error, stateReset } = await execute(`kept = 1\n${code}`, inSession);
    deepEqual([error.code, stateReset], [expected, true]);
    equal(await valueOf("'kept' in globals()", inSession), false);
  }
});

test("a session's languages have their own variables, and share its files", async () => {
  const inSession = await openSession({});
  const [shell, javascript] = ["shell", "javascript"].map((language) => speaking(daemon, language));
  await javascript.valueOf("const x = 'js'", inSession);
  await valueOf("import os\nx = 'py'\nos.mkdir('a'); os.listdir('a')", inSession);
  await shell.valueOf("rmdir a; echo hi > a; echo 'n = 5' > helper.py", inSession);
  deepEqual(await valueOf("import helper\n[x, open('a').read(), helper.n]", inSession), ["py", "hi\n", 5]);
  ok((await execute("while True: pass", { ...inSession, limits: { cpuMs: 50 } })).stateReset);
  const { value, stateReset } = await javascript.execute("[x, require('fs').readFileSync('a', 'utf8')]", inSession);
  deepEqual(value, ["js", "hi\n"]);
  notEqual(stateReset, true);
  const { pids } = (await daemon.call("sessions")).sessions.find(({ session }) => session === inSession.session);
  deepEqual(Object.keys(pids), ["default", "shell"]);
});

test("a profile that extends python adds wheels and a warm-up", async () => {
  const code =
    "import ctypes, greeter, yaml\n[greeter.text, greeter.warmed, ctypes.CDLL(greeter.__path__[0] + '/native.so').answer()]";
  deepEqual(await valueOf(code, { profile: "mine" }), ["hello", true, 42]);
  match((await errorOf("import greeter")).hint, /not installed/);
  await rejects(execute("1", { profile: "documents" }), /"documents" runs javascript, not python/);
  match((await errorOf("1", { profile: "wrong" })).message, /linux-1.0-py3-none-any.whl: .*native code/);
});

test("sandboxctl takes the language from a file's name, and its repl reads blocks", () => {
  const ctl = (words, input) =>
    runNative(sandboxctl, [...words, "--socket", daemon.socket, "--timeout", "60s"], folder, input);
  writeFileSync(join(folder, "a.py"), "#!/usr/bin/env python3\ndef f(): 1 / 0\nf()");
  match(ctl(["run", "a.py"]).stderr, /ZeroDivisionError[^]*a\.py:2:10[^]*line 3, in <module>/);
  writeFileSync(join(folder, "tool"), "#!/bin/sh\necho hi");
  equal(JSON.parse(ctl(["run", "tool"]).stdout).stdout, "hi\n");
  const lines =
    "import functools\n@functools.cache\ndef f(x):\n    y = x\n\n    return y\nf(\n  2)\nif f(0):\n    a = 1\nelse:\n    a = 3\na";
  equal(ctl(["repl", "--language", "python"], lines).stdout, "2\n3\n");
  equal(
    ctl(["repl", "--language", "shell"], "for x in a b; do\necho $x\ndone\necho 'c\nd'\ncat <<E\ne\nE").stdout,
    "a\nb\nc\nd\ne\n",
  );
});
