// Commands that make references and move between them: branch, tag, switch and checkout.

import * as git from "isomorphic-git";
import { UsageError } from "../options.js";
import { compare } from "./changes.js";
import { messageIn } from "./commit.js";
import { identify } from "./people.js";
import { byBytes, Failure, plural, short, subjectOf } from "./repository.js";
import { moveWorkingTree, readIndex, readTree, readWorkingTree, writeIndex } from "./snapshots.js";
import { forgetMerge, restorePaths, sideIn } from "./staging.js";
import { describeTracking } from "./status.js";

/** @import { Command, Repository } from "./repository.js" */

/** For `git switch -`. git itself reads that from the reflog, which is not kept. */
const PREVIOUS = "PREVIOUS_BRANCH";

/** @type {(name: string, kind: string) => void} */
export function checkName(name, kind) {
  if (/[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(?:^|\/)\.|\.lock(?:\/|$)|^[-/]|[./]$|^(?:HEAD|@|)$/u.test(name))
    throw new Failure(`fatal: '${name}' is not a valid ${kind} name`);
}

/** @type {(patterns: string[]) => (name: string) => boolean} */
const globs = (patterns) => (name) =>
  patterns.length === 0 ||
  patterns.some((pattern) => new RegExp(`^${pattern.split("*").map(RegExp.escape).join(".*")}$`).test(name));

/** @type {(repository: Repository, name: string, force?: boolean) => Promise<void>} */
async function checkNewBranch(repository, name, force) {
  checkName(name, "branch");
  if (!force && (await repository.lookUp(`refs/heads/${name}`)))
    throw new Failure(`fatal: a branch named '${name}' already exists`);
}

/** @type {(repository: Repository, name: string, start: string) => Promise<boolean>} whether `start` is a remote's branch */
async function trackIfRemote(repository, name, start) {
  const [, remote, rest] = /^([^/]+)\/(.+)/.exec(start) ?? [];
  const isRemote = Boolean(remote && (await repository.lookUp(`refs/remotes/${start}`)));
  if (isRemote) await repository.setUpstream(name, remote, rest);
  return isRemote;
}

/** @type {(repository: Repository, name: string) => Promise<void>} */
async function removeBranch(repository, name) {
  await git.deleteRef({ ...repository.at, ref: `refs/heads/${name}` });
  for (const key of ["remote", "merge"]) await repository.set(`branch.${name}.${key}`, undefined);
}

/** @type {(repository: Repository, name: string, force?: boolean) => Promise<void>} */
async function deleteBranch(repository, name, force) {
  const [oid, head] = [await repository.lookUp(`refs/heads/${name}`), await repository.head()];
  if (!oid) throw new Failure(`error: branch '${name}' not found.`, 1);
  if (name === repository.branch())
    throw new Failure(`error: Cannot delete branch '${name}' checked out at '${repository.at.dir}'`, 1);
  if (!force && !(head && (await repository.ancestors(head)).has(oid))) {
    throw new Failure(
      `error: The branch '${name}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D ${name}'.`,
      1,
    );
  }
  await removeBranch(repository, name);
  repository.report(`Deleted branch ${name} (was ${short(oid)}).`);
}

/** @type {(repository: Repository, from: string | undefined, to: string, force?: boolean) => Promise<void>} */
async function renameBranch(repository, from, to, force) {
  if (from === to) return;
  await checkNewBranch(repository, to, force);
  const oid = await repository.lookUp(`refs/heads/${from}`);
  const isCurrent = from === repository.branch();
  if (!from || (!oid && !isCurrent)) throw new Failure(`fatal: No branch named '${from ?? "HEAD"}'.`);
  for (const key of ["remote", "merge"])
    await repository.set(`branch.${to}.${key}`, await repository.setting(`branch.${from}.${key}`));
  if (oid) await repository.setRef(`refs/heads/${to}`, oid);
  await removeBranch(repository, from);
  if (isCurrent) repository.writeState("HEAD", `ref: refs/heads/${to}\n`);
}

/** @type {Command["run"]} */
async function listBranches(repository, { flags, values, operands }) {
  if (flags.format && values.format !== "%(refname:short)") throw new UsageError("the only format is %(refname:short)");
  const contained = values.contains && (await repository.resolveCommit(values.contains)).oid;
  const [current, head] = [repository.branch(), await repository.head()];
  const rows = current || flags.remotes ? [] : [{ name: `(HEAD detached at ${short(head ?? "")})`, ref: "HEAD" }];
  for (const kind of flags.all ? ["heads", "remotes"] : [flags.remotes ? "remotes" : "heads"]) {
    const prefix = flags.all && kind === "remotes" ? "remotes/" : "";
    for (const name of (await repository.listRefs(kind)).filter(globs(operands)))
      rows.push({ name: prefix + name, ref: `refs/${kind}/${name}` });
  }
  const merged = head && (flags.merged || flags["no-merged"]) ? await repository.ancestors(head) : undefined;
  const width = Math.max(...rows.map(({ name }) => name.length));
  for (const { name, ref } of rows) {
    const { oid, message } = await repository.resolveCommit(ref);
    if (merged && merged.has(oid) !== Boolean(flags.merged)) continue;
    if (contained && !(await repository.ancestors(oid)).has(contained)) continue;
    if (flags.format) {
      repository.print(name.replace(/^remotes\//, ""));
      continue;
    }
    const target = /^ref: refs\/remotes\/(.*)/.exec(repository.readState(ref) ?? "")?.[1];
    const text = target
      ? `${name} -> ${target}`
      : flags.verbose
        ? `${name.padEnd(width)} ${short(oid)} ${subjectOf(message)}`
        : name;
    repository.print(`${ref === "HEAD" || ref === `refs/heads/${current}` ? "*" : " "} ${text}`);
  }
}

/** @type {Command} */
export const branch = {
  options:
    "a,all r,remotes v,verbose l,list d,delete D m,move M f,force q,quiet show-current merged no-merged contains= format= u,set-upstream-to=",
  async run(repository, options) {
    const { flags, values, operands } = options;
    const [current, upstream] = [repository.branch(), values["set-upstream-to"]];
    const isRemoving = flags.delete || flags.D;
    if ((isRemoving || flags.move || flags.M) && operands.length === 0)
      throw new Failure("fatal: branch name required");
    if ((flags.merged || flags["no-merged"] || flags.remotes) && operands.length > 0 && !flags.list)
      throw new UsageError("--merged, --no-merged and --remotes take no operand");
    if (flags["show-current"]) return current ? repository.print(current) : undefined;
    if (isRemoving) {
      for (const name of operands) await deleteBranch(repository, name, flags.D || flags.force);
    } else if (flags.move || flags.M) {
      await renameBranch(
        repository,
        operands.length > 1 ? operands[0] : current,
        operands[operands.length - 1],
        flags.M || flags.force,
      );
    } else if (upstream) {
      if (!(await trackIfRemote(repository, operands[0] ?? current, upstream)))
        throw new Failure(`fatal: the requested upstream branch '${upstream}' does not exist`);
    } else if (operands.length === 0 || flags.list) {
      await listBranches(repository, options);
    } else {
      const [name, start = "HEAD"] = operands;
      await checkNewBranch(repository, name, flags.force && name !== current);
      await repository.setRef(`refs/heads/${name}`, (await repository.resolveCommit(start)).oid);
      await trackIfRemote(repository, name, start);
    }
  },
};

/** @type {(names: string[], order?: string) => string[]} as --sort asks */
function sorted(names, order = "refname") {
  const [whole, isReversed, isByVersion] = /^(-?)(v:|version:)?refname$/.exec(order) ?? [];
  if (!whole) throw new UsageError("--sort takes only refname or version:refname");
  const rankOf = (/** @type {string} */ name) =>
    isByVersion ? name.replace(/\d+/g, (digits) => digits.padStart(20, "0")) : name;
  return names.sort((a, b) => byBytes(rankOf(a), rankOf(b)) * (isReversed ? -1 : 1));
}

/** @type {Command} */
export const tag = {
  options: "a,annotate m,message= F,file= d,delete l,list f,force n sort=",
  async run(repository, options) {
    const { flags, operands } = options;
    if (flags.delete) {
      for (const name of operands) {
        const oid = await repository.lookUp(`refs/tags/${name}`);
        if (!oid) throw new Failure(`error: tag '${name}' not found.`, 1);
        await git.deleteRef({ ...repository.at, ref: `refs/tags/${name}` });
        repository.print(`Deleted tag '${name}' (was ${short(oid)})`);
      }
    } else if (operands.length === 0 || flags.list || flags.n) {
      for (const name of sorted((await repository.listRefs("tags")).filter(globs(operands)), options.values.sort)) {
        const read =
          flags.n && (await git.readObject({ ...repository.at, oid: await repository.resolve(`refs/tags/${name}`) }));
        repository.print(read ? `${name.padEnd(15)} ${subjectOf(/** @type {any} */ (read.object).message)}` : name);
      }
    } else {
      const [name, target = "HEAD"] = operands;
      checkName(name, "tag");
      const old = await repository.lookUp(`refs/tags/${name}`);
      if (old && !flags.force) throw new Failure(`fatal: tag '${name}' already exists`);
      const message = messageIn(repository, options);
      if (flags.annotate && message === undefined)
        throw new Failure("fatal: no tag message?\nhint: There is no editor. Use -m or -F.");
      let { oid } = await repository.resolveCommit(target);
      if (message !== undefined) {
        oid = await git.writeTag({
          ...repository.at,
          tag: { object: oid, type: "commit", tag: name, tagger: await identify(repository, "COMMITTER"), message },
        });
      }
      await repository.setRef(`refs/tags/${name}`, oid);
      if (old && old !== oid) repository.print(`Updated tag '${name}' (was ${short(old)})`);
    }
  },
};

/** @type {(repository: Repository, name: string) => Promise<string | undefined>} the one remote branch of that name */
async function remoteNamesake(repository, name) {
  const found = (await repository.listRefs("remotes")).filter((ref) => ref.slice(ref.indexOf("/") + 1) === name);
  return found.length === 1 && name !== "HEAD" ? found[0] : undefined;
}

/**
 * @param {Repository} repository
 * @param {string} operand a branch, or any revision
 * @param {{ create?: string, reset?: boolean, force?: boolean, detach?: boolean, mayDetach?: boolean }} how
 * @returns {Promise<void>}
 */
async function switchTo(repository, operand, how) {
  const { create, force } = how;
  const start = operand === "-" ? (repository.readState(PREVIOUS)?.trim() ?? "-") : operand;
  const [current, head] = [repository.branch(), await repository.head()];
  const isBranch = !how.detach && Boolean(await repository.lookUp(`refs/heads/${start}`));
  const namesake = !create && !isBranch && !how.detach && (await remoteNamesake(repository, start));
  if (namesake) return switchTo(repository, namesake, { ...how, create: start });
  if (create) await checkNewBranch(repository, create, how.reset);
  const found = await repository.find(isBranch ? `refs/heads/${start}` : start);
  if (!found && !(create && start === "HEAD")) throw new Failure(`fatal: invalid reference: ${start}`);
  const name = create ?? (isBranch ? start : start === "HEAD" && !how.detach ? current : undefined);
  if (!name && !how.detach && !how.mayDetach)
    throw new Failure(
      `fatal: a branch is expected, got '${start}'\nhint: If you want to detach HEAD at the commit, try again with the --detach option.`,
    );

  const index = readIndex(repository);
  if (index.conflicts.size > 0 && !force) throw new Failure("error: you need to resolve your current index first", 1);
  const target = found ? await repository.commit(found) : undefined;
  const tree = await readTree(repository, target?.oid);
  await moveWorkingTree(repository, index, await readTree(repository, head), tree, force ? undefined : "checkout");
  writeIndex(repository, index);
  forgetMerge(repository);
  if (!repository.isQuiet && !(create && start === "HEAD")) {
    for (const { kind, path } of await compare(repository, tree, readWorkingTree(repository, index), undefined, false))
      repository.print(`${kind}\t${path}`);
  }

  const existed = create && (await repository.lookUp(`refs/heads/${create}`));
  if (create && target) await repository.setRef(`refs/heads/${create}`, target.oid);
  repository.writeState(PREVIOUS, `${current ?? head}\n`);
  repository.writeState("HEAD", name ? `ref: refs/heads/${name}\n` : `${target?.oid}\n`);
  if (!name) return repository.remark(`HEAD is now at ${short(target?.oid ?? "")} ${subjectOf(target?.message ?? "")}`);
  if (create) await trackIfRemote(repository, create, start);
  repository.remark(
    create
      ? `Switched to ${existed ? "and reset" : "a new"} branch '${name}'`
      : `${name === current ? "Already on" : "Switched to branch"} '${name}'`,
  );
  const tracking = !create && (await describeTracking(repository));
  if (tracking) repository.report(tracking);
}

/** @type {(options: import("../options.js").Options) => string | undefined} the branch that `--track origin/NAME` makes */
const trackedIn = ({ flags, operands }) => (flags.track ? operands[0]?.replace(/^[^/]*\//, "") : undefined);

/** @type {Command} */
export const switchBranch = {
  options: "c,create= C,force-create= d,detach f,discard-changes,force q,quiet t,track",
  async run(repository, options) {
    const { flags, values, operands } = options;
    const create = values.create ?? values["force-create"] ?? trackedIn(options);
    if (operands.length === 0 && !create && !flags.detach)
      throw new Failure("fatal: missing branch or commit argument");
    if (operands.length > 1) throw new Failure("fatal: only one reference expected");
    await switchTo(repository, operands[0] ?? "HEAD", {
      create,
      reset: flags["force-create"],
      force: flags.force,
      detach: flags.detach,
    });
  },
};

/** @type {Command} */
export const checkout = {
  options: "b= B= detach f,force q,quiet t,track ours theirs",
  async run(repository, options) {
    const { flags, values, operands, dashes } = options;
    const create = values.b ?? values.B ?? trackedIn(options);
    const { revisions, paths } = await repository.splitOperands(options);
    const [first = "HEAD"] = operands;
    if (
      create ||
      paths.length === 0 ||
      (dashes < 0 && operands.length === 1 && (first === "-" || (await remoteNamesake(repository, first))))
    ) {
      if (operands.length > 1) throw new Failure("fatal: only one reference expected");
      return switchTo(repository, first, {
        create,
        reset: flags.B,
        force: flags.force,
        detach: flags.detach,
        mayDetach: true,
      });
    }
    const [source] = revisions;
    const count = await restorePaths(repository, paths, {
      source,
      staged: Boolean(source),
      worktree: true,
      side: sideIn(flags),
      keepsOthers: true,
    });
    if (dashes < 0)
      repository.remark(
        `Updated ${plural(count, "path")} from ${source ? short((await repository.resolveCommit(source)).tree) : "the index"}`,
      );
  },
};
