// Commands that change only files: clean and apply.

import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { applyPatches } from "../line_diff.js";
import { UsageError } from "../options.js";
import { Failure } from "./repository.js";
import { listUntracked, matcherFor, pathsIn, readIndex, writeWorkingFile } from "./snapshots.js";
import { foldersOf } from "./status.js";

/** @import { Command } from "./repository.js" */

/** @type {Command} */
export const clean = {
  options: "f,force n,dry-run d x q,quiet",
  async run(repository, { flags, operands }) {
    if (!flags.force && !flags["dry-run"]) throw new Failure("fatal: neither -n nor -f given; refusing to clean");
    const index = readIndex(repository);
    const matches = matcherFor(repository, operands.length > 0 ? operands : ["."]);
    const tracked = new Set(pathsIn(index.files, index.conflicts).flatMap(foldersOf));
    const isInNewFolder = (/** @type {string} */ path) => foldersOf(path).some((folder) => !tracked.has(folder));
    const doomed = new Set(
      listUntracked(repository, index, flags.x).filter(
        (path) => matches(path) && (flags.d || operands.length > 0 || !isInNewFolder(path)),
      ),
    );
    const kept = new Set([
      ...tracked,
      ...listUntracked(repository, index, true)
        .filter((path) => !doomed.has(path))
        .flatMap(foldersOf),
    ]);
    for (const name of new Set([...doomed].map((path) => foldersOf(path).find((folder) => !kept.has(folder)) ?? path)))
      repository.report(
        `${flags["dry-run"] ? "Would remove" : "Removing"} ${repository.quote(repository.fromCwd(name))}`,
      );
    for (const path of flags["dry-run"] ? [] : doomed) await writeWorkingFile(repository, path);
  },
};

/** @type {Command} */
export const apply = {
  options: "check R,reverse p=",
  needsRepository: false,
  async run(repository, { flags, values, operands: [name = "-", ...more] }) {
    if (more.length > 0) throw new UsageError("give one patch");
    const top = repository.at.dir || repository.cwd;
    const changes = await applyPatches(
      name === "-" ? repository.readInput() : fs.readFileSync(resolve(repository.cwd, name)),
      {
        isReversed: flags.reverse,
        pathOf(written) {
          const parts = written.split("/").slice(Number(values.p ?? 1));
          if (parts.some((part) => part === ".." || part === ".git"))
            throw new Error(`invalid path '${parts.join("/")}'`);
          return parts.join("/");
        },
        read: async (path) => (fs.existsSync(resolve(top, path)) ? fs.readFileSync(resolve(top, path)) : undefined),
      },
    ).catch((error) => {
      throw new Failure(`error: ${error.message}`, 1);
    });
    for (const [path, { content }] of flags.check ? [] : changes) {
      const file = resolve(top, path);
      fs.mkdirSync(dirname(file), { recursive: true });
      if (content) fs.writeFileSync(file, content);
      else fs.rmSync(file);
    }
  },
};
