// git's command line. isomorphic-git reads and writes objects and speaks to servers; the rest is here.

import fs from "node:fs";
import { resolve } from "node:path";
import { defineCommand } from "just-bash";
import { runProgram } from "../commands/define.js";
import { listOptions, readOptions, UsageError } from "../options.js";
import { branch, checkout, switchBranch, tag } from "./branches.js";
import { commit } from "./commit.js";
import { config, init } from "./config.js";
import { diff, log, revList, revParse, show } from "./history.js";
import { merge } from "./merge.js";
import { blame, describe, grep, lsTree, mergeBase, shortlog, symbolicRef } from "./queries.js";
import { clone, fetch, pull, push, remote } from "./remotes.js";
import { cherryPick, rebase, revert } from "./replay.js";
import { Failure, Repository } from "./repository.js";
import { add, lsFiles, mv, reset, restore, rm } from "./staging.js";
import { stashActions } from "./stash.js";
import { status } from "./status.js";
import { apply, clean } from "./working_tree.js";

/** @type {Record<string, import("./repository.js").Command>} */
const COMMANDS = {
  add,
  apply,
  blame,
  branch,
  checkout,
  "cherry-pick": cherryPick,
  clean,
  clone,
  commit,
  config,
  describe,
  diff,
  fetch,
  grep,
  init,
  log,
  "ls-files": lsFiles,
  "ls-tree": lsTree,
  merge,
  "merge-base": mergeBase,
  mv,
  pull,
  push,
  rebase,
  remote,
  reset,
  restore,
  "rev-list": revList,
  "rev-parse": revParse,
  revert,
  rm,
  shortlog,
  show,
  stash: stashActions.push,
  status,
  switch: switchBranch,
  "symbolic-ref": symbolicRef,
  tag,
};

/** @type {(repository: Repository, words: string[]) => Promise<number | void>} */
async function dispatch(repository, [word, ...rest]) {
  if (word === "--version" || word === "version") return repository.print("git version 2.39.0 (sandboxd)");
  if (word === "--no-pager" || word === "-P") return dispatch(repository, rest);
  if (word === "-C") {
    repository.cwd = resolve(repository.cwd, rest[0] ?? "");
    if (!fs.existsSync(repository.cwd))
      throw new Failure(`fatal: cannot change to '${rest[0]}': No such file or directory`);
    return dispatch(repository, rest.slice(1));
  }
  if (word === "-c") {
    const [, key, value = "true"] = /^([^=]*)(?:=(.*))?$/s.exec(rest[0] ?? "") ?? [];
    repository.overrides.set(key.toLowerCase(), value);
    return dispatch(repository, rest.slice(1));
  }
  if (!Object.hasOwn(COMMANDS, word)) {
    const problem =
      word === undefined || word === "--help" ? "usage: git COMMAND" : `git: '${word}' is not supported here`;
    throw new Failure(`${problem}. The commands are ${Object.keys(COMMANDS).join(", ")}.`, 1);
  }
  const action = word === "stash" && /^[^-]/.test(rest[0] ?? "-") ? rest.shift() : undefined;
  if (action && !Object.hasOwn(stashActions, action))
    throw new Failure(
      `git: 'stash ${action}' is not supported here. There are ${Object.keys(stashActions).join(", ")}.`,
      1,
    );
  const { options, run, needsRepository = true } = action ? stashActions[action] : COMMANDS[word];
  if (!repository.discover() && needsRepository)
    throw new Failure("fatal: not a git repository (or any of the parent directories): .git");
  const takesCount = options.includes("n,max-count");
  const words = rest.map((each, index) =>
    takesCount && /^-\d+$/.test(each) && rest[index - 1] !== "-n" ? `-n${each.slice(1)}` : each,
  );
  try {
    const read = readOptions(words, options);
    repository.isQuiet = Boolean(read.flags.quiet);
    repository.quotesPaths = !/^(?:false|off|no|0)$/.test((await repository.setting("core.quotepath")) ?? "");
    return await run(repository, read);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new Failure(`error: ${error.message}\nhint: git ${word} takes ${listOptions(options)}`, 129);
  }
}

export const gitCommand = defineCommand("git", async (words, context) => {
  const repository = new Repository(
    context.cwd,
    { ...context.exportedEnv },
    () => Buffer.from(String(context.stdin), "latin1"),
    (name, args, cwd) => runProgram(context, [name, ...args], cwd),
  );
  let exitCode;
  try {
    exitCode = (await dispatch(repository, words)) ?? 0;
  } catch (/** @type {any} */ error) {
    repository.stderr += error instanceof Failure ? `${error.message}\n` : `fatal: ${error.message}\n`;
    exitCode = error instanceof Failure ? error.status : 128;
  }
  return {
    stdout: Buffer.concat(repository.stdout).toString("latin1"),
    stdoutKind: "bytes",
    stderr: repository.stderr,
    exitCode,
  };
});
