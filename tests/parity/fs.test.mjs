import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";
import { daemon, execute, valueOf } from "./support/daemon.mjs";

// Each snippet starts in an empty folder.
const sameWithFiles = (name, snippet) => sameAsNode(name, snippet, { withFiles: true });

sameWithFiles("files are written and read in every encoding", () => {
  const fs = require("fs");
  const results = [];
  for (const encoding of ["utf8", "latin1", "utf16le", "hex", "base64", "base64url", "ascii"]) {
    fs.writeFileSync("a", "c3a9 é😀", encoding);
    fs.appendFileSync("a", "00ff", { encoding });
    results.push([...fs.readFileSync("a")], fs.readFileSync("a", { encoding }));
  }
  const words = new Uint16Array([1, 2, 3]);
  for (const data of ["", "\ufeffbom\r\n", words.subarray(1), new DataView(words.buffer, 1, 2), Buffer.from("abc")]) {
    fs.writeFileSync(Buffer.from("é b"), data);
    results.push(fs.readFileSync("é b", "utf-8"), Buffer.isBuffer(fs.readFileSync("é b", null)));
  }
  fs.writeFileSync("é b", "+", { flag: "a" });
  fs.appendFileSync("new", "x", { flag: "ax" });
  return [results, fs.readFileSync("é b", "utf8"), fs.readdirSync(".")];
});

sameWithFiles("folders are made, listed, moved and removed", () => {
  const fs = require("node:fs");
  const made = [fs.mkdirSync("a"), typeof fs.mkdirSync("a/b/c/", { recursive: true })];
  made.push(fs.mkdirSync("a/b", { recursive: true }), fs.mkdirSync(".", { recursive: true }));
  fs.writeFileSync("./a/b/../one", "1");
  fs.copyFileSync("a/one", "a/b/two");
  fs.renameSync("a/b", "a/moved");
  const listed = fs.readdirSync("a", { recursive: true }).sort();
  const typed = fs
    .readdirSync("a", { recursive: true, withFileTypes: true })
    .map((entry) => [entry.parentPath, entry.name, entry.isFile(), entry.isDirectory(), entry.isSymbolicLink()])
    .sort();
  fs.rmdirSync("a/moved/c");
  fs.unlinkSync("a/one");
  fs.rmSync("none", { force: true });
  const left = fs.readdirSync("a/", { recursive: true }).sort();
  fs.rmSync("a", { recursive: true });
  return [made, listed, typed, left, ["a", ".", "", undefined].map(fs.existsSync)];
});

sameWithFiles("stat describes files and folders", () => {
  const fs = require("fs");
  fs.writeFileSync("a", "héllo");
  const file = fs.statSync("a");
  return [
    [file.size, file.isFile(), file.isDirectory(), file instanceof fs.Stats, fs.lstatSync(".").isDirectory()],
    [file.mtime instanceof Date, Math.abs(file.mtimeMs - Date.now()) < 60_000, Math.abs(file.mtime - file.mtimeMs) < 1],
    fs.statSync("none", { throwIfNoEntry: false }),
  ];
});

sameWithFiles("failures have Node's code, path and message", () => {
  const fs = require("fs");
  fs.mkdirSync("d/e", { recursive: true });
  fs.writeFileSync("f", "x");
  return [
    () => fs.readFileSync("none"),
    () => fs.readFileSync(""),
    () => fs.readFileSync("f/x"),
    () => fs.readFileSync("f/"),
    () => fs.writeFileSync("none/x", ""),
    () => fs.writeFileSync("d", ""),
    () => fs.writeFileSync("new/", ""),
    () => fs.writeFileSync("f", "", { flag: "wx" }),
    () => fs.writeFileSync("n".repeat(256), ""),
    () => fs.appendFileSync("d", ""),
    () => fs.statSync("none"),
    () => fs.readdirSync("f"),
    () => fs.readdirSync("none"),
    () => fs.mkdirSync("d"),
    () => fs.mkdirSync("none/x"),
    () => fs.mkdirSync("f", { recursive: true }),
    () => fs.mkdirSync("f/x", { recursive: true }),
    () => fs.rmdirSync("d"),
    () => fs.rmdirSync("f"),
    () => fs.unlinkSync("none"),
    () => fs.unlinkSync("d"),
    () => fs.rmSync("none"),
    () => fs.renameSync("none", "x"),
    () => fs.renameSync("f", "d"),
    () => fs.renameSync("d", "f"),
    () => fs.renameSync("d", "d/e/x"),
    () => fs.copyFileSync("none", "x"),
    () => fs.copyFileSync("f", "f", fs.constants.COPYFILE_EXCL),
    () => fs.accessSync("none"),
    () => fs.accessSync("f", fs.constants.R_OK | fs.constants.W_OK),
    () => fs.readFileSync(),
    () => fs.readFileSync("a\0b"),
    () => fs.readFileSync("f", "utf9"),
    () => fs.writeFileSync("f", { a: 1 }),
    () => fs.writeFileSync("f", 1),
    () => fs.readFile("f", "utf8"),
  ]
    .map((action) => {
      try {
        return action();
      } catch ({ name, code, errno, syscall, path, dest, message }) {
        return { name, code, errno, syscall, path, dest, message };
      }
    })
    .concat(
      thrownKind(() => fs.readFileSync("d")),
      attempt(() => fs.rmSync("d")).code,
    );
});

sameWithFiles("the promise and callback forms agree with the Sync ones", async () => {
  const fs = require("fs");
  const promises = require("fs/promises");
  const { promisify } = require("util");
  const order = [];
  await Promise.all(["a", "b"].map((name) => promises.writeFile(name, name)));
  await new Promise((resolve) => {
    fs.appendFile("a", "+", (...results) => resolve(order.push(results)));
    order.push("returned");
  });
  return [
    order,
    promises === fs.promises,
    await promises.readFile("a", "utf8"),
    await promisify(fs.readdir)("."),
    await promisify(fs.exists)("a"),
    await new Promise((resolve) => fs.stat("none", (error) => resolve(error.code))),
    await promises.rm("none").catch((error) => error.code),
    await promises.readFile(null).catch((error) => error.code),
  ];
});

sameWithFiles("descriptors read and write at their own position, or at a given one", () => {
  const fs = require("fs");
  const buffer = Buffer.alloc(8, ".");
  const fd = fs.openSync("a", "w+");
  const counts = [
    fs.writeSync(fd, "héllo"),
    fs.writeSync(fd, Buffer.from("xyz"), 1),
    fs.writeSync(fd, "4a", 0, "hex"),
    fs.writevSync(fd, [Buffer.of(65), Buffer.of(66)], 11),
    fs.readSync(fd, buffer, 1, 3, 5),
    fs.readSync(fd, buffer, { offset: 4, length: 1 }),
    fs.readvSync(fd, [buffer.subarray(5, 6), buffer.subarray(6)], 0),
    fs.readSync(fd, buffer, 0, 8, 99n),
    fs.fstatSync(fd).size,
  ];
  fs.renameSync("a", "b");
  fs.writeFileSync(fd, "more");
  const whole = fs.readFileSync("b", "hex");
  fs.ftruncateSync(fd, 3);
  fs.fsyncSync(fd);
  fs.closeSync(fd);
  const appender = fs.openSync("b", "a+");
  const before = fs.readFileSync(appender, "utf8");
  fs.writeSync(appender, "!", 0);
  fs.writeFileSync("b", "X", { flag: "r+" });
  fs.truncateSync("b", 6);
  return [counts, buffer.toString("hex"), whole, before, fs.readFileSync(appender, "hex"), fs.readFileSync("b", "hex")];
});

sameWithFiles("descriptors fail as Node's do", () => {
  const fs = require("fs");
  fs.mkdirSync("d");
  const [writer, reader, closed] = ["w", "r", "r"].map((flags) => fs.openSync("f", flags));
  fs.closeSync(closed);
  const buffer = Buffer.alloc(1);
  return [
    ...[
      () => fs.closeSync(closed),
      () => fs.fstatSync(closed),
      () => fs.readSync(writer, buffer),
      () => fs.writeSync(reader, "x"),
      () => fs.ftruncateSync(reader),
      () => fs.openSync("none"),
      () => fs.openSync("none", "r+"),
      () => fs.openSync("f", "ax"),
      () => fs.openSync("d", "w"),
      () => fs.openSync("f", "q"),
      () => fs.readSync(fs.openSync("d"), buffer),
      () => fs.truncateSync("none"),
    ].map(attempt),
    ...[() => fs.readSync(reader, buffer, 0, 2), () => fs.writeSync(writer, 1), () => fs.closeSync("1")].map(
      thrownKind,
    ),
  ];
});

sameWithFiles("files are streamed, whole and in ranges", async () => {
  const fs = require("fs");
  const zlib = require("zlib");
  const { pipeline } = require("stream/promises");
  const { text } = require("stream/consumers");
  const lines = Array.from({ length: 20_000 }, (_, index) => `línea ${index}\n`);
  await pipeline(lines, fs.createWriteStream("a"));
  await pipeline(fs.createReadStream("a"), zlib.createGzip(), fs.createWriteStream("a.gz"));
  await pipeline(["LI"], fs.createWriteStream("a", { flags: "r+", start: 3 }));
  await pipeline(["end"], fs.createWriteStream("a", { flags: "a" }));
  const reader = require("readline").createInterface({ input: fs.createReadStream("a") });
  await null;
  const read = await Array.fromAsync(reader);
  return [
    [read.length, read[0], read.at(-1)],
    (await text(fs.createReadStream("a.gz").pipe(zlib.createGunzip()))) === lines.join(""),
    await fs.createReadStream("a", { start: 1, end: 6, highWaterMark: 4, encoding: "utf8" }).toArray(),
    await text(fs.createReadStream("none")).catch(({ message }) => message),
  ];
});

sameWithFiles("a FileHandle does what a descriptor does", async () => {
  const fs = require("fs");
  const { promisify } = require("util");
  await fs.promises.writeFile("a", require("stream").Readable.from(["one\n", "two\n"]));
  const handle = await fs.promises.open("a", "r+");
  const results = [(await handle.read()).bytesRead, await handle.write("three"), (await handle.stat()).size];
  const { bytesRead, buffer } = await promisify(fs.read)(handle.fd, Buffer.alloc(3), 0, 3, 4);
  results.push(bytesRead, `${buffer}`, await Array.fromAsync(handle.readLines({ start: 0 })));
  await handle.close();
  return [results, handle.fd, await handle.stat().catch(({ code }) => code)];
});

sameWithFiles("trees are copied, opened and matched, from any working directory", async () => {
  const fs = require("fs");
  const path = require("path");
  fs.mkdirSync(path.resolve("a/b"), { recursive: true });
  for (const file of ["a/x.js", "a/b/y.js", "a/b/z.md"]) fs.writeFileSync(path.resolve(file), file);
  fs.cpSync("a", "c/d", { recursive: true, filter: (source) => !source.endsWith(".md") });
  const refused = [() => fs.cpSync("a", "e"), () => fs.cpSync("a", "a/b/e", { recursive: true })].map(thrownKind);
  process.chdir("c");
  return [
    refused,
    [fs.globSync("**/*.js").sort(), await Array.fromAsync(fs.promises.glob("../a/*/*.md"))],
    (await Array.fromAsync(await fs.promises.opendir("d"), ({ name }) => name)).sort(),
    [
      fs.realpathSync("d/../d") === path.join(process.cwd(), "d"),
      fs.readdirSync(fs.mkdtempSync("t-")),
      path.basename(process.cwd()),
    ],
  ];
});

sameWithFiles("what archivers and copiers ask of a file", async () => {
  const fs = require("fs");
  fs.writeFileSync("é", "12");
  fs.lutimesSync("é", 1, 2.5);
  const { size, mtimeMs, mtimeNs, mtime, uid, gid } = fs.lstatSync("é", { bigint: true });
  fs.chownSync("é", Number(uid), Number(gid));
  fs.lchownSync("é", -1, -1);
  const folders = [fs.mkdtempDisposableSync("t-"), await fs.promises.mkdtempDisposable("t-")];
  const count = fs.readdirSync(".").length;
  folders[0][Symbol.dispose]();
  await folders[1][Symbol.asyncDispose]();
  return [
    [[size, mtimeMs, mtimeNs].map((value) => `${typeof value} ${value}`), mtime, count, fs.fstatSync(1).isFile()],
    [fs.readdirSync(".", "buffer").map(Buffer.isBuffer), fs.readdirSync(".", "hex"), fs.readdirSync(".", "utf8")],
    [() => fs.readlinkSync("é"), () => fs.readlinkSync("none"), () => fs.chownSync("none", -1, -1)].map(attempt),
  ];
});

test("a file cannot be given away", async () => {
  assert.equal(await valueOf(`require("fs").promises.chown(".", 0, 0).catch(({ code }) => code)`), "EPERM");
});

sameWithFiles("a callback comes after ticks and promises, and keeps no timer waiting", async () => {
  const fs = require("fs");
  const { once } = require("events");
  const order = [];
  await new Promise((resolve) => {
    fs.stat(".", () => {
      setTimeout(() => resolve(order.push("timer")));
      setImmediate(() => order.push("immediate"));
    });
  });
  const out = fs.createWriteStream("a");
  for (let link = 0; link < 9; link++) await new Promise(process.nextTick);
  await once(out, "open");
  setTimeout(fs.writeFileSync, 2, "late", "");
  await new Promise(function poll(resolve) {
    fs.access("late", (error) => (error ? poll(resolve) : resolve()));
  });
  const signal = AbortSignal.abort("why");
  const aborted = await fs.promises.writeFile("b", "", { signal }).catch(({ name, cause }) => [name, cause]);
  return [order, aborted, fs.existsSync("b")];
});

test("a value waits for a chain of file callbacks, and cuts an endless one off with a warning", async () => {
  const session = await daemon.call("session.open");
  const logOf = async (code) => (await execute(`${code}; 1`, session)).logs.map(({ message }) => message).join();
  const chain = `fs.writeFile("a", "", () => fs.promises.readdir(".").then(console.log))`;
  assert.equal(await logOf(`var fs = require("fs"); ${chain}`), "[ 'a' ]");
  assert.match(await logOf(`(function again() { fs.access("a", again) })()`), /dropped 1 pending callback/);
});

test("the workspace is the root, and /tmp is made on the first write to it", async () => {
  const use = () => {
    const fs = require("fs");
    const before = fs.readdirSync("/");
    fs.writeFileSync(require("path").join(require("os").tmpdir(), "a"), "x");
    return [before, fs.readFileSync("tmp/a", "utf8"), fs.mkdirSync(`${__dirname}b/c`, { recursive: true })];
  };
  assert.deepEqual(await valueOf(use, await daemon.call("session.open")), [[], "x", "/b"]);
});

test("a write stream that is not awaited is flushed before the value ends the job", async () => {
  const session = await daemon.call("session.open");
  await valueOf(`const out = require("fs").createWriteStream("a"); out.write("1"); out.end("2"); "done"`, session);
  assert.equal(await valueOf(`require("fs").readFileSync("a", "utf8")`, session), "12");
});

test("a write at an offset and a truncation count towards the quota", async () => {
  const grow = () => {
    const fs = require("fs");
    const fd = fs.openSync("a", "w");
    const codeOf = (action) => Promise.try(action).catch(({ code }) => code);
    return Promise.all(
      [
        () => fs.writeSync(fd, "x", 2 ** 30),
        () => fs.ftruncateSync(fd, Number.MAX_SAFE_INTEGER),
        () => fs.ftruncateSync(fd, 200 * 2 ** 20),
        () => fs.writeSync(fs.openSync("b", "w"), "x", 100 * 2 ** 20),
        () => fs.ftruncateSync(fd, 1),
        () => fs.writeSync(fs.openSync("b", "w"), "x", 100 * 2 ** 20),
      ].map(codeOf),
    );
  };
  assert.deepEqual(await valueOf(grow, await daemon.call("session.open")), [
    "EDQUOT",
    "EDQUOT",
    null,
    "EDQUOT",
    null,
    1,
  ]);
});

sameWithFiles("modes and times are set by path and by descriptor, and copies keep the mode", async () => {
  const fs = require("fs");
  const modeOf = (path) => (fs.statSync(path).mode & 0o777).toString(8);
  const timesOf = (path) => [fs.statSync(path).atimeMs, fs.statSync(path).mtimeMs];
  fs.writeFileSync("a", "1", { mode: 0o755 });
  const seen = [modeOf("a")];
  fs.writeFileSync("a", "2", { mode: 0o600 });
  fs.copyFileSync("a", "b");
  seen.push(modeOf("a"), modeOf("b"), fs.statSync("a").ino === fs.statSync("b").ino, fs.statSync("a").nlink);
  fs.chmodSync("a", "640");
  fs.utimesSync("a", 1.5, new Date(1_700_000_000_250));
  seen.push(modeOf("a"), timesOf("a"));
  const handle = await fs.promises.open("b", "r+");
  await handle.chmod(0o700);
  await handle.utimes("12", 13);
  await handle.close();
  fs.mkdirSync("d");
  fs.utimesSync("d", 7, 8);
  return [
    ...seen,
    modeOf("b"),
    timesOf("b"),
    timesOf("d"),
    fs.realpathSync("d/../b") === require("path").resolve("b"),
    attempt(() => fs.chmodSync("none", 0o600)),
    attempt(() => fs.utimesSync("none", 1, 2)),
    thrownKind(() => fs.chmodSync("a", "u+x")),
    thrownKind(() => fs.chmodSync("a")),
    thrownKind(() => fs.utimesSync("a", NaN, {})),
    thrownKind(() => fs.realpathSync("none")),
  ];
});
