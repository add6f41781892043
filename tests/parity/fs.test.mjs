import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";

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
