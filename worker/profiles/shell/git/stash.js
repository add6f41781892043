// stash. An entry is a commit of the working tree, whose parents are HEAD, the index, and any untracked files.

import fs from "node:fs";
import { UsageError } from "../options.js";
import { compare } from "./changes.js";
import { storeCommit } from "./commit.js";
import { mergeTrees, mergeIntoIndex } from "./merge.js";
import { choosesFormat, DIFF_OPTIONS, printChanges } from "./patch.js";
import { formatDate, identify } from "./people.js";
import { Failure, short, subjectOf } from "./repository.js";
import {
  isSame,
  listUntracked,
  matcherFor,
  moveWorkingTree,
  pathsIn,
  readIndex,
  readTree,
  readWorkingFile,
  stage,
  writeIndex,
  writeTree,
  writeWorkingFile,
} from "./snapshots.js";
import { printLongStatus, readStatus } from "./status.js";

/**
 * @import { Options } from "../options.js"
 * @import { Command, Repository } from "./repository.js"
 * @import { Index, Snapshot } from "./snapshots.js"
 */

/** @type {(repository: Repository, entries: ReturnType<Repository["stashes"]>) => void} */
function writeEntries(repository, entries) {
  const lines = entries.map(
    ({ oid, stamp, message }, at) => `${entries[at + 1]?.oid ?? "0".repeat(40)} ${oid} ${stamp}\t${message}\n`,
  );
  fs.mkdirSync(repository.absolute(".git/logs/refs"), { recursive: true });
  repository.writeState("logs/refs/stash", lines.reverse().join("") || undefined);
  repository.writeState("refs/stash", entries[0] && `${entries[0].oid}\n`);
}

/** @type {(repository: Repository, base: Snapshot, paths: string[]) => Promise<Snapshot>} `base`, with those paths as the working tree has them */
async function withWorkingFiles(repository, base, paths) {
  /** @type {Index} */
  const snapshot = { files: new Map(base), conflicts: new Map() };
  for (const path of paths) await stage(repository, snapshot, path, readWorkingFile(repository, path, base.get(path)));
  return snapshot.files;
}

/** @type {(repository: Repository, options: Options) => Promise<void>} */
async function push(repository, { flags, values, operands }) {
  const head = await repository.head();
  if (!head) throw new Failure("You do not have the initial commit yet", 1);
  const [index, committed] = [readIndex(repository), await readTree(repository, head)];
  if (index.conflicts.size > 0) throw new Failure("error: you need to resolve your current index first", 1);
  const matches = matcherFor(repository, operands);
  const tracked = pathsIn(committed, index.files).filter(matches);
  const untracked = flags["include-untracked"] ? listUntracked(repository, index).filter(matches) : [];
  if (operands.length > 0 && tracked.length + untracked.length === 0)
    throw new Failure(`error: pathspec '${operands[0]}' did not match any file(s) known to git`, 1);
  const working = await withWorkingFiles(repository, index.files, tracked);
  const changed = tracked.filter((path) =>
    [working, index.files].some((each) => !isSame(each.get(path), committed.get(path))),
  );
  if (changed.length + untracked.length === 0) return repository.report("No local changes to save");

  const branch = repository.branch() ?? "(no branch)";
  const place = `${branch}: ${short(head)} ${subjectOf((await repository.commit(head)).message)}`;
  /** @type {(files: Snapshot, parent: string[], message: string) => Promise<string>} */
  const store = async (files, parent, message) =>
    storeCommit(repository, { tree: await writeTree(repository, files), parent, message });
  const parents = [head, await store(index.files, [head], `index on ${place}`)];
  if (untracked.length > 0)
    parents.push(
      await store(await withWorkingFiles(repository, new Map(), untracked), [], `untracked files on ${place}`),
    );
  const message = values.message ? `On ${branch}: ${values.message.replace(/\s+/g, " ")}` : `WIP on ${place}`;
  const person = await identify(repository, "COMMITTER");
  const stamp = `${person.name} <${person.email}> ${formatDate(person, "raw")}`;
  writeEntries(repository, [{ oid: await store(working, parents, message), stamp, message }, ...repository.stashes()]);

  const kept = flags["keep-index"] ? new Map(index.files) : committed;
  // Removals first, since a folder may take a file's place.
  for (const path of [
    ...untracked,
    ...changed.filter((each) => !kept.has(each)),
    ...changed.filter((each) => kept.has(each)),
  ]) {
    await writeWorkingFile(repository, path, kept.get(path));
    await stage(repository, index, path, kept.get(path));
  }
  writeIndex(repository, index);
  repository.report(`Saved working directory and index state ${message}`);
}

/** @type {(repository: Repository, operand?: string) => { at: number, oid: string, name: string }} */
function entryNamed(repository, operand) {
  const entries = repository.stashes();
  if (entries.length === 0) throw new Failure("No stash entries found.", 1);
  const at = Number(
    /^(?:stash@\{(\d+)\}|(\d+))$/
      .exec(operand ?? "0")
      ?.slice(1)
      .join("") ?? NaN,
  );
  if (!entries[at]) throw new Failure(`error: ${operand} is not a valid reference`, 1);
  return { at, oid: entries[at].oid, name: operand?.startsWith("stash") ? operand : `refs/stash@{${at}}` };
}

/** @type {(repository: Repository, options: Options) => Promise<number>} */
async function apply(repository, { flags, operands }) {
  const { oid, parent } = await repository.commit(entryNamed(repository, operands[0]).oid);
  const [base, staged, untracked, working] = await Promise.all(
    [parent[0], parent[1], parent[2], oid].map((each) => readTree(repository, each)),
  );
  const index = readIndex(repository);
  if (index.conflicts.size > 0) throw new Failure("error: you need to resolve your current index first", 1);
  const taken = pathsIn(untracked).find((path) => fs.existsSync(repository.absolute(path)));
  if (taken)
    throw new Failure(`${taken} already exists, no checkout\nerror: could not restore untracked files from stash`, 1);
  const labels = ["Updated upstream", "Stashed changes"];
  const before = new Map(index.files);
  const restaged = flags.index ? await mergeTrees(repository, [base, before, staged], labels) : undefined;
  if (restaged?.conflicts.size) throw new Failure("error: conflicts in index. Try without --index.", 1);

  await mergeIntoIndex(repository, index, before, await mergeTrees(repository, [base, before, working], labels));
  if (index.conflicts.size === 0) {
    // Without --index, only new files stay staged.
    for (const path of restaged ? pathsIn(restaged.files, index.files) : pathsIn(before))
      await stage(repository, index, path, (restaged?.files ?? before).get(path));
    writeIndex(repository, index);
  }
  await moveWorkingTree(repository, { files: new Map(), conflicts: new Map() }, new Map(), untracked);
  if (!flags.quiet) await printLongStatus(repository, await readStatus(repository));
  return Number(index.conflicts.size > 0);
}

/** @type {(repository: Repository, options: Options) => Promise<void>} */
async function drop(repository, { operands }) {
  const { at, oid, name } = entryNamed(repository, operands[0]);
  writeEntries(repository, repository.stashes().toSpliced(at, 1));
  repository.report(`Dropped ${name} (${oid})`);
}

/** @type {Record<string, Command>} */
export const stashActions = {
  apply: { options: "index q,quiet", run: apply },
  clear: { options: "", run: async (repository) => writeEntries(repository, []) },
  drop: { options: "q,quiet", run: drop },
  list: {
    options: "",
    run: async (repository) =>
      repository.stashes().forEach(({ message }, at) => repository.print(`stash@{${at}}: ${message}`)),
  },
  pop: {
    options: "index q,quiet",
    async run(repository, options) {
      if ((await apply(repository, options)) === 0) return drop(repository, options);
      repository.print("The stash entry is kept in case you need it again.");
      return 1;
    },
  },
  push: { options: "m,message= u,include-untracked k,keep-index q,quiet", run: push },
  save: {
    options: "u,include-untracked k,keep-index q,quiet",
    run: (repository, options) =>
      push(repository, { ...options, values: { message: options.operands.join(" ") }, operands: [] }),
  },
  show: {
    options: DIFF_OPTIONS,
    async run(repository, options) {
      if (options.operands.length > 1) throw new UsageError("give one entry");
      const { oid, parent } = await repository.commit(entryNamed(repository, options.operands[0]).oid);
      const changes = await compare(repository, await readTree(repository, parent[0]), await readTree(repository, oid));
      await printChanges(repository, changes, choosesFormat(options.flags) ? options : { flags: { stat: true } });
    },
  },
};
