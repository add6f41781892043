import fs from "node:fs";
import { resolve } from "node:path";
import * as git from "isomorphic-git";
import { compare } from "./changes.js";
import { printChanges } from "./patch.js";
import { formatDate, identify, parseDate } from "./people.js";
import { Failure, short, subjectOf } from "./repository.js";
import {
  matcherFor,
  pathsIn,
  readIndex,
  readTree,
  readWorkingFile,
  stage,
  writeIndex,
  writeTree,
} from "./snapshots.js";
import { forgetMerge } from "./staging.js";
import { printLongStatus, readStatus } from "./status.js";

/**
 * @import { Options } from "../options.js"
 * @import { Command, Repository } from "./repository.js"
 */

/** @type {(repository: Repository, options: Options) => string | undefined} from -m or -F, tidied as git does */
export function messageIn(repository, { values: { file }, lists }) {
  const text = file
    ? (file === "-" ? repository.readInput() : fs.readFileSync(resolve(repository.cwd, file))).toString()
    : lists.message?.join("\n\n");
  return text
    ?.replace(/[ \t\r]+$/gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
}

/**
 * @param {Repository} repository
 * @param {{ tree: string, parent: string[], message: string, author?: import("./people.js").Person }} parts
 */
export async function storeCommit(repository, { tree, parent, message, author }) {
  const committer = await identify(repository, "COMMITTER");
  const commit = {
    tree,
    parent,
    message: `${message.trimEnd()}\n`,
    committer,
    author: author ?? (await identify(repository, "AUTHOR")),
  };
  return git.writeCommit({ ...repository.at, commit });
}

/** Stores a commit, and moves HEAD to it. @type {typeof storeCommit} */
export async function record(repository, parts) {
  const oid = await storeCommit(repository, parts);
  await repository.advance(oid);
  forgetMerge(repository);
  return oid;
}

/** @type {(repository: Repository, options: Options, kept?: import("./people.js").Person) => Promise<import("./people.js").Person>} */
async function authorIn(repository, { values }, kept) {
  const [, name, email] = /^([^<>\n]+?)\s*<([^<>\n]*)>$/.exec(values.author ?? "") ?? [];
  if (values.author !== undefined && !name)
    throw new Failure(`fatal: --author '${values.author}' is not 'Name <email>'`);
  return {
    ...(kept ?? (await identify(repository, "AUTHOR"))),
    ...(name && { name, email }),
    ...(values.date && parseDate(values.date)),
  };
}

/** @type {(repository: Repository, oid: string, changes: import("./changes.js").Change[], showsDate: boolean, isRoot?: boolean) => Promise<void>} */
export async function printSummary(repository, oid, changes, showsDate, isRoot = false) {
  const { author, committer, message, parent } = await repository.commit(oid);
  repository.print(
    `[${repository.branch() ?? "detached HEAD"}${isRoot ? " (root-commit)" : ""} ${short(oid)}] ${subjectOf(message)}`,
  );
  if (author.name !== committer.name || author.email !== committer.email)
    repository.print(` Author: ${author.name} <${author.email}>`);
  if (showsDate) repository.print(` Date: ${formatDate(author)}`);
  if (parent.length < 2) await printChanges(repository, changes, { flags: { shortstat: true, summary: true } });
}

/** @type {Command} */
export const commit = {
  // No hook is ever run, and nothing is signed.
  options: "m,message= F,file= a,all q,quiet amend no-edit allow-empty author= date= n,no-verify no-gpg-sign",
  async run(repository, options) {
    const { flags, operands } = options;
    const [head, merged] = [await repository.head(), repository.readState("MERGE_HEAD")?.trim()];
    if (flags.amend && !head) throw new Failure("fatal: You have nothing to amend.");
    const amended = flags.amend && head ? await repository.commit(head) : undefined;
    const parent = amended?.parent ?? [head, merged].filter((oid) => oid !== undefined);

    const index = readIndex(repository);
    const chosen =
      flags.all || operands.length > 0
        ? pathsIn(index.files, index.conflicts).filter(matcherFor(repository, operands))
        : [];
    const missing = operands.find((operand) => !chosen.some(matcherFor(repository, [operand])));
    if (missing) throw new Failure(`error: pathspec '${missing}' did not match any file(s) known to git`, 1);
    const committed = operands.length > 0 ? { files: await readTree(repository, head), conflicts: new Map() } : index;
    for (const path of chosen) {
      const entry = readWorkingFile(repository, path, index.files.get(path));
      for (const each of new Set([index, committed])) await stage(repository, each, path, entry);
    }
    if (index.conflicts.size > 0)
      throw new Failure(
        "error: Committing is not possible because you have unmerged files.\nfatal: Exiting because of an unresolved conflict.",
      );
    const changes = await compare(repository, await readTree(repository, parent[0]), committed.files);
    if (changes.length === 0 && !flags["allow-empty"] && parent.length < 2 && !amended) {
      await printLongStatus(repository, await readStatus(repository), "Initial commit");
      return 1;
    }
    const message = messageIn(repository, options) ?? amended?.message ?? repository.readState("MERGE_MSG");
    if (!message)
      throw new Failure("Aborting commit due to empty commit message.\nhint: There is no editor. Use -m or -F.", 1);

    const stopped = repository.sequence();
    const picked =
      stopped?.command === "cherry-pick" && !stopped.isBetween ? await repository.commit(stopped.todo[0]) : undefined;
    const author = await authorIn(repository, options, (amended ?? picked)?.author);
    const oid = await record(repository, {
      tree: await writeTree(repository, committed.files),
      parent,
      message,
      author,
    });
    writeIndex(repository, index);
    // A commit ends a cherry-pick or a revert that has nothing more to do.
    if (stopped?.command !== "rebase" && stopped?.todo.length === 1) repository.writeState("SEQUENCE");
    if (!flags.quiet) await printSummary(repository, oid, changes, Boolean(amended || picked || flags.date), !head);
    return 0;
  },
};
