// Commands that make commits' changes again, one by one, and stop at a conflict: cherry-pick, revert and rebase.

import fs from "node:fs";
import { UsageError } from "../options.js";
import { compare } from "./changes.js";
import { printSummary, record } from "./commit.js";
import { selectCommits } from "./history.js";
import { abandonMerge, favouredIn, mergeIntoIndex, mergeTrees } from "./merge.js";
import { Failure, short, subjectOf } from "./repository.js";
import { moveWorkingTree, readIndex, readTree, writeIndex, writeTree } from "./snapshots.js";
import { readStatus } from "./status.js";

/**
 * @import { Options } from "../options.js"
 * @import { Command, Repository, Sequence } from "./repository.js"
 */

const STEERING = "continue abort skip X,strategy-option= q,quiet";

/** @type {(repository: Repository, sequence?: Sequence) => void} */
const save = (repository, sequence) => repository.writeState("SEQUENCE", sequence && JSON.stringify(sequence));

/** @type {(repository: Repository, sequence: Sequence, oid: string) => Promise<string>} */
async function messageFor(repository, { command, notesSource }, oid) {
  const { message } = await repository.commit(oid);
  if (command === "revert") return `Revert "${subjectOf(message)}"\n\nThis reverts commit ${oid}.`;
  return notesSource ? `${message}\n(cherry picked from commit ${oid})` : message;
}

/** Commits the index for the first commit of `todo`, unless that changes nothing. @type {(repository: Repository, sequence: Sequence) => Promise<void>} */
async function conclude(repository, sequence) {
  const [picked, head] = [await repository.commit(sequence.todo[0]), await repository.resolveCommit("HEAD")];
  const { files } = readIndex(repository);
  const changes = await compare(repository, await readTree(repository, head.oid), files);
  const wasEmpty = picked.parent.length > 0 && picked.tree === (await repository.commit(picked.parent[0])).tree;
  if (changes.length === 0 && !wasEmpty) return;
  const oid = await record(repository, {
    tree: await writeTree(repository, files),
    parent: [head.oid],
    message: await messageFor(repository, sequence, picked.oid),
    author: sequence.command === "revert" ? undefined : picked.author,
  });
  if (sequence.command !== "rebase" && !repository.isQuiet) await printSummary(repository, oid, changes, true);
}

/** @type {(repository: Repository, sequence: Sequence) => Promise<number>} */
async function proceed(repository, sequence) {
  const { command, todo, branch, favoured } = sequence;
  for (; todo.length > 0; todo.shift()) {
    const { oid, parent, message } = await repository.commit(todo[0]);
    const [before, after] = [await readTree(repository, parent[0]), await readTree(repository, oid)];
    const [base, theirs] = command === "revert" ? [after, before] : [before, after];
    const labels = ["HEAD", `${command === "revert" ? "parent of " : ""}${short(oid)} (${subjectOf(message)})`];
    const index = readIndex(repository);
    const merged = await mergeTrees(repository, [base, index.files, theirs], labels, favoured);
    // git shows a rebase's notes only for a commit that has a conflict.
    if (command === "rebase" && merged.conflicts.size === 0) merged.notes = [];
    await mergeIntoIndex(repository, index, new Map(index.files), merged);
    if (!sequence.keepsStaged) save(repository, sequence);
    if (merged.conflicts.size > 0) {
      repository.writeState("MERGE_MSG", await messageFor(repository, sequence, oid));
      throw new Failure(
        `error: could not ${command === "revert" ? "revert" : "apply"} ${short(oid)}... ${subjectOf(message)}\n` +
          `hint: Resolve the conflicts, mark them with "git add/rm <pathspec>", then run "git ${command} --continue".\n` +
          `hint: Or run "git ${command} --skip" or "git ${command} --abort".`,
        1,
      );
    }
    if (!sequence.keepsStaged) await conclude(repository, sequence);
    if (!sequence.keepsStaged) save(repository, { ...sequence, todo: todo.slice(1), isBetween: true });
  }
  save(repository);
  if (command !== "rebase") return 0;
  if (branch) {
    await repository.setRef(`refs/heads/${branch}`, await repository.resolve("HEAD"));
    repository.writeState("HEAD", `ref: refs/heads/${branch}\n`);
  }
  repository.remark(`Successfully rebased and updated ${branch ? `refs/heads/${branch}` : "detached HEAD"}.`);
  return 0;
}

/** @type {(repository: Repository, oid: string) => Promise<void>} the index and the working tree, but not HEAD */
async function checkOut(repository, oid) {
  const index = readIndex(repository);
  await moveWorkingTree(
    repository,
    index,
    await readTree(repository, await repository.head()),
    await readTree(repository, oid),
    "checkout",
  );
  writeIndex(repository, index);
}

/** For --continue, --skip and --abort. @type {(repository: Repository, command: string, options: Options) => Promise<number>} */
async function steer(repository, command, { flags }) {
  const sequence = repository.sequence();
  if (sequence?.command !== command) throw new Failure(`fatal: no ${command} in progress`);
  if (flags.continue) {
    if (readIndex(repository).conflicts.size > 0)
      throw new Failure("error: You must edit all merge conflicts and then mark them as resolved using git add", 1);
    if (!sequence.isBetween) await conclude(repository, sequence);
  } else {
    await abandonMerge(repository);
  }
  if (!flags.abort)
    return proceed(repository, {
      ...sequence,
      isBetween: false,
      todo: sequence.todo.slice(flags.continue && sequence.isBetween ? 0 : 1),
    });
  await checkOut(repository, sequence.origin);
  if (sequence.branch) repository.writeState("HEAD", `ref: refs/heads/${sequence.branch}\n`);
  await repository.advance(sequence.origin);
  save(repository);
  return 0;
}

/** @param {Repository} repository */
function checkIdle(repository) {
  const command = repository.sequence()?.command ?? (fs.existsSync(repository.absolute(".git/MERGE_HEAD")) && "merge");
  if (command) throw new Failure(`fatal: a ${command} is in progress. Finish it, or run "git ${command} --abort".`);
}

/** @type {(command: "cherry-pick" | "revert", more: string) => Command} */
const picking = (command, more) => ({
  options: `${STEERING} n,no-commit no-edit ${more}`,
  async run(repository, options) {
    const { flags, operands } = options;
    if (flags.continue || flags.skip || flags.abort) return steer(repository, command, options);
    if (operands.length === 0) throw new UsageError("give a commit");
    checkIdle(repository);
    const { staged, conflicts } = await readStatus(repository, [], "no");
    if (conflicts.length > 0 || (staged.length > 0 && !flags["no-commit"]))
      throw new Failure(
        `error: your local changes would be overwritten by ${command}.\nhint: commit your changes or stash them to proceed.`,
      );
    const commits = operands.some((operand) => operand.includes(".."))
      ? (await selectCommits(repository, { ...options, flags: { reverse: command !== "revert" } })).commits
      : await Promise.all(operands.map(repository.resolveCommit));
    const merge = commits.find(({ parent }) => parent.length > 1);
    if (merge) throw new Failure(`error: commit ${merge.oid} is a merge, which is not supported`);
    return proceed(repository, {
      command,
      todo: commits.map(({ oid }) => oid),
      origin: await repository.resolve("HEAD"),
      favoured: favouredIn(options),
      keepsStaged: flags["no-commit"],
      notesSource: flags.x,
    });
  },
});

export const cherryPick = picking("cherry-pick", "x");
export const revert = picking("revert", "");

/** @type {(repository: Repository, upstream: string, options: Options) => Promise<number | void>} */
export async function rebaseOn(repository, upstream, options) {
  checkIdle(repository);
  const { staged, unstaged, conflicts } = await readStatus(repository, [], "no");
  if (staged.length + unstaged.length + conflicts.length > 0)
    throw new Failure(
      `error: cannot rebase: ${unstaged.length > 0 ? "You have unstaged" : "Your index contains uncommitted"} changes.\nerror: Please commit or stash them.`,
      1,
    );
  if (!(await repository.find(upstream))) throw new Failure(`fatal: invalid upstream '${upstream}'`);
  const [origin, base, onto] = await Promise.all(
    ["HEAD", upstream, options.values.onto ?? upstream].map(
      async (revision) => (await repository.resolveCommit(revision)).oid,
    ),
  );
  const own = await Array.fromAsync(repository.walk([origin], { hidden: await repository.ancestors(base) }));
  const branch = repository.branch();
  if (own.every(({ parent }) => parent.length < 2) && (own.at(-1)?.parent[0] ?? (own.length === 0 && origin)) === onto)
    return repository.report(`${branch ? `Current branch ${branch}` : "HEAD"} is up to date.`);
  const favoured = favouredIn(options);
  await checkOut(repository, onto);
  repository.writeState("ORIG_HEAD", `${origin}\n`);
  repository.writeState("HEAD", `${onto}\n`);
  /** @type {Sequence} */
  const sequence = { command: "rebase", todo: parentsFirst(own), origin, onto, branch, favoured };
  save(repository, { ...sequence, isBetween: true });
  return proceed(repository, sequence);
}

/** Those that are no merge. Dates cannot give the order, as a script makes many commits in one second. @param {import("./repository.js").Commit[]} commits the tip first */
function parentsFirst(commits) {
  const unseen = new Map(commits.map((commit) => [commit.oid, commit]));
  /** @type {(oid: string) => string[]} */
  function visit(oid) {
    const commit = unseen.get(oid);
    unseen.delete(oid);
    return commit ? [...commit.parent.flatMap(visit), ...(commit.parent.length < 2 ? [oid] : [])] : [];
  }
  return visit(commits[0]?.oid);
}

/** @type {Command} */
export const rebase = {
  options: `${STEERING} onto=`,
  async run(repository, options) {
    const { flags, operands } = options;
    if (flags.continue || flags.skip || flags.abort) return steer(repository, "rebase", options);
    if (operands.length > 1 && operands[1] !== repository.branch())
      throw new UsageError("switch to the branch first, and give only its upstream");
    const upstream = operands[0] ?? (await repository.upstreamOf(repository.branch()))?.name;
    if (!upstream)
      throw new Failure("There is no tracking information for the current branch.\nhint: git rebase <branch>", 1);
    return rebaseOn(repository, upstream, options);
  },
};
