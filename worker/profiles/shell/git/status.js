import { compare } from "./changes.js";
import { plural, short } from "./repository.js";
import { listUntracked, matcherFor, pathsIn, readIndex, readTree, readWorkingTree } from "./snapshots.js";
import { UsageError } from "../options.js";

/**
 * @import { Change } from "./changes.js"
 * @import { Command, Repository } from "./repository.js"
 */

const LABELS = { A: "new file:", D: "deleted:", M: "modified:", R: "renamed:" };
/** @type {Record<string, string>} */
const CONFLICT_LABELS = { UU: "both modified:", AA: "both added:", UD: "deleted by them:", DU: "deleted by us:" };

/** @param {string} path */
export const foldersOf = (path) => [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index + 1));

/** @type {(repository: Repository, paths?: string[], untrackedMode?: string) => Promise<{ staged: Change[], unstaged: Change[], conflicts: string[][], untracked: string[] }>} */
export async function readStatus(repository, paths = [], untrackedMode = "normal") {
  const index = readIndex(repository);
  const matches = matcherFor(repository, paths);
  const isPlain = (/** @type {string} */ path) => matches(path) && !index.conflicts.has(path);
  const tracked = new Set(pathsIn(index.files, index.conflicts).flatMap(foldersOf));
  const untracked = (untrackedMode === "no" ? [] : listUntracked(repository, index).filter(matches)).map(
    (path) =>
      (untrackedMode !== "all" && foldersOf(path).find((folder) => !tracked.has(folder) && matches(folder))) || path,
  );
  return {
    staged: await compare(repository, await readTree(repository, await repository.head()), index.files, isPlain),
    unstaged: await compare(repository, index.files, readWorkingTree(repository, index, isPlain), isPlain, false),
    conflicts: [...index.conflicts]
      .filter(([path]) => matches(path))
      .map(([path, [base, ours, theirs]]) => [path, !base ? "AA" : !ours ? "DU" : theirs ? "UU" : "UD"]),
    untracked: [...new Set(untracked)],
  };
}

/** @param {Repository} repository */
async function readTracking(repository) {
  const upstream = await repository.upstreamOf(repository.branch());
  const [own, other] = [
    await repository.head(),
    upstream && (await repository.lookUp(`refs/remotes/${upstream.name}`)),
  ];
  if (!upstream || !own || !other) return undefined;
  const [ours, theirs] = [await repository.ancestors(own), await repository.ancestors(other)];
  return { name: upstream.name, ahead: ours.difference(theirs).size, behind: theirs.difference(ours).size };
}

/** @param {Repository} repository */
export async function describeTracking(repository) {
  const tracking = await readTracking(repository);
  if (!tracking) return undefined;
  const { name, ahead, behind } = tracking;
  if (ahead && behind) {
    return `Your branch and '${name}' have diverged,\nand have ${ahead} and ${behind} different commits each, respectively.\n  (use "git pull" to merge the remote branch into yours)`;
  }
  if (ahead)
    return `Your branch is ahead of '${name}' by ${plural(ahead, "commit")}.\n  (use "git push" to publish your local commits)`;
  if (behind)
    return `Your branch is behind '${name}' by ${plural(behind, "commit")}, and can be fast-forwarded.\n  (use "git pull" to update your local branch)`;
  return `Your branch is up to date with '${name}'.`;
}

/** @type {(sequence: import("./repository.js").Sequence, hasConflicts: boolean) => string} */
function describeSequence({ command, todo, branch, onto }, hasConflicts) {
  const work = onto
    ? `rebasing${branch ? ` branch '${branch}' on '${short(onto)}'` : ""}`
    : `${command}ing commit ${short(todo[0] ?? "")}`;
  return `You are currently ${work}.
  (${hasConflicts ? "fix conflicts and" : "all conflicts fixed:"} run "git ${command} --continue")
  (use "git ${command} --skip" to skip this patch)
  (use "git ${command} --abort" to cancel the ${command} operation)\n`;
}

/** @type {(repository: Repository, status: Awaited<ReturnType<typeof readStatus>>, noCommits?: string) => Promise<void>} */
export async function printLongStatus(
  repository,
  { staged, unstaged, conflicts, untracked },
  noCommits = "No commits yet",
) {
  const { print } = repository;
  const [branch, head, tracking] = [repository.branch(), await repository.head(), await describeTracking(repository)];
  const isMerging = repository.readState("MERGE_HEAD") !== undefined;
  const name = (/** @type {string} */ path) => repository.quote(repository.fromCwd(path));
  const row = (/** @type {Change} */ { kind, path, oldPath }) =>
    `${LABELS[kind].padEnd(12)}${kind === "R" ? `${name(oldPath)} -> ` : ""}${name(path)}`;
  /** @type {(title: string, hints: string[], rows: string[]) => void} */
  const section = (title, hints, rows) => {
    if (rows.length > 0)
      print(
        [`${title}:`, ...hints.map((hint) => `  (use "git ${hint})`), ...rows.map((each) => `\t${each}`), ""].join(
          "\n",
        ),
      );
  };

  const sequence = repository.sequence();
  if (sequence?.onto) print(`rebase in progress; onto ${short(sequence.onto)}`);
  else print(branch ? `On branch ${branch}` : `HEAD detached at ${short(head ?? "")}`);
  if (tracking) print(`${tracking}\n`);
  if (!head) print(`\n${noCommits}\n`);
  if (sequence) print(describeSequence(sequence, conflicts.length > 0));
  else if (isMerging && conflicts.length > 0)
    print(
      'You have unmerged paths.\n  (fix conflicts and run "git commit")\n  (use "git merge --abort" to abort the merge)\n',
    );
  else if (isMerging) print('All conflicts fixed but you are still merging.\n  (use "git commit" to conclude merge)\n');
  section(
    "Changes to be committed",
    isMerging ? [] : [`${head ? "restore --staged" : "rm --cached"} <file>..." to unstage`],
    staged.map(row),
  );
  const resolving = conflicts.some(([, code]) => code.includes("D"))
    ? 'add/rm <file>..." as appropriate'
    : 'add <file>..."';
  section(
    "Unmerged paths",
    [
      ...(isMerging || sequence?.command === "cherry-pick" ? [] : ['restore --staged <file>..." to unstage']),
      `${resolving} to mark resolution`,
    ],
    conflicts.map(([path, code]) => CONFLICT_LABELS[code].padEnd(17) + name(path)),
  );
  section(
    "Changes not staged for commit",
    [
      `add${unstaged.some(({ kind }) => kind === "D") ? "/rm" : ""} <file>..." to update what will be committed`,
      'restore <file>..." to discard changes in working directory',
    ],
    unstaged.map(row),
  );
  section("Untracked files", ['add <file>..." to include in what will be committed'], untracked.map(name));
  if (staged.length > 0 || (isMerging && conflicts.length === 0)) return;
  if (unstaged.length + conflicts.length > 0)
    print('no changes added to commit (use "git add" and/or "git commit -a")');
  else if (untracked.length > 0) print('nothing added to commit but untracked files present (use "git add" to track)');
  else
    print(
      head
        ? "nothing to commit, working tree clean"
        : 'nothing to commit (create/copy files and use "git add" to track)',
    );
}

/** @param {Repository} repository */
async function branchLine(repository) {
  const [branch, tracking] = [repository.branch(), await readTracking(repository)];
  if (!branch) return "## HEAD (no branch)";
  if (!tracking) return `## ${(await repository.head()) ? "" : "No commits yet on "}${branch}`;
  const counts = [tracking.ahead && `ahead ${tracking.ahead}`, tracking.behind && `behind ${tracking.behind}`]
    .filter(Boolean)
    .join(", ");
  return `## ${branch}...${tracking.name}${counts && ` [${counts}]`}`;
}

/** @type {Command} */
export const status = {
  options: "s,short porcelain? b,branch u,untracked-files?",
  async run(repository, { flags, values, operands }) {
    if (!/^(?:v?1)?$/.test(values.porcelain ?? "")) throw new UsageError("only version 1 of --porcelain is supported");
    const found = await readStatus(
      repository,
      operands,
      values["untracked-files"] === "" ? "all" : values["untracked-files"],
    );
    if (!flags.short && !flags.porcelain) return printLongStatus(repository, found);
    if (flags.branch) repository.print(await branchLine(repository));
    const name = (/** @type {string} */ path) =>
      repository.quote(flags.porcelain ? path : repository.fromCwd(path)).replace(/^[^"].* .*|^ .*|^. .*/, '"$&"');
    const [staged, unstaged] = [found.staged, found.unstaged].map(
      (changes) => new Map(changes.map((change) => [change.path, change])),
    );
    const conflicts = new Map(found.conflicts.map(([path, code]) => [path, code]));
    for (const path of pathsIn(staged, unstaged, conflicts)) {
      const change = staged.get(path);
      const code = conflicts.get(path) ?? `${change?.kind ?? " "}${unstaged.get(path)?.kind ?? " "}`;
      repository.print(`${code} ${change?.kind === "R" ? `${name(change.oldPath)} -> ` : ""}${name(path)}`);
    }
    for (const path of found.untracked) repository.print(`?? ${name(path)}`);
  },
};
