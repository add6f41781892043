import { editsBetween, isBinary, linesOf } from "../line_diff.js";
import { compare } from "./changes.js";
import { messageIn, record } from "./commit.js";
import { printChanges } from "./patch.js";
import { Failure, short } from "./repository.js";
import {
  contentOf,
  entryFor,
  isSame,
  moveWorkingTree,
  pathsIn,
  readIndex,
  readTree,
  writeIndex,
  writeTree,
} from "./snapshots.js";
import { forgetMerge } from "./staging.js";
import { UsageError } from "../options.js";

/**
 * @import { Options } from "../options.js"
 * @import { Command, Repository } from "./repository.js"
 * @import { Entry, Index, Snapshot } from "./snapshots.js"
 * @typedef {Index & { notes: string[] }} Merged `files` is for the working tree
 */

export const MERGE_OPTIONS =
  "ff no-ff ff-only squash no-commit no-edit q,quiet X,strategy-option= allow-unrelated-histories";

/**
 * @param {string[]} base
 * @param {string[][]} sides ours and theirs
 * @param {string[]} labels of the sides
 * @param {string} [favoured] "ours" or "theirs"
 */
function mergeLines(base, sides, labels, favoured) {
  const edits = sides
    .flatMap((lines, side) => editsBetween(base, lines).map((edit) => ({ ...edit, side })))
    .sort((a, b) => a.oldStart - b.oldStart);
  let [text, at, isClean] = ["", 0, true];
  while (edits.length > 0) {
    // Edits that overlap or touch are settled together.
    const group = edits.splice(0, 1);
    const start = group[0].oldStart;
    let end = group[0].oldEnd;
    while (edits.length > 0 && edits[0].oldStart <= end) {
      end = Math.max(end, edits[0].oldEnd);
      group.push(...edits.splice(0, 1));
    }
    const [ours, theirs] = sides.map((lines, side) => {
      const own = group.filter((edit) => edit.side === side);
      const [first, last] = [own[0], own[own.length - 1]];
      return first && lines.slice(first.newStart - (first.oldStart - start), last.newEnd + (end - last.oldEnd));
    });
    text += base.slice(at, start).join("");
    at = end;
    if (!ours || !theirs || favoured || ours.join("") === theirs.join("")) {
      text += (favoured === "theirs" ? (theirs ?? ours) : (ours ?? theirs)).join("");
      continue;
    }
    let after = "";
    for (; ours.length > 0 && ours[0] === theirs[0]; theirs.shift()) text += ours.shift();
    for (; ours.length > 0 && ours.at(-1) === theirs.at(-1); theirs.pop()) after = ours.pop() + after;
    const whole = (/** @type {string[]} */ lines) => lines.join("").replace(/[^\n]$/, "$&\n");
    const [own, other] = labels.map((label) => Buffer.from(label).toString("latin1"));
    text += `<<<<<<< ${own}\n${whole(ours)}=======\n${whole(theirs)}>>>>>>> ${other}\n${after}`;
    isClean = false;
  }
  return { content: Buffer.from(text + base.slice(at).join(""), "latin1"), isClean };
}

/**
 * Gives a file that one side renamed its new name in the other two snapshots, so that changes follow it.
 * @type {(repository: Repository, base: Snapshot, renamer: Snapshot, other: Snapshot) => Promise<void>}
 */
async function followRenames(repository, base, renamer, other) {
  for (const { kind, oldPath, path } of await compare(repository, base, renamer)) {
    if (kind !== "R" || other.has(path) || !other.has(oldPath)) continue;
    for (const snapshot of [base, other]) {
      snapshot.set(path, /** @type {Entry} */ (snapshot.get(oldPath)));
      snapshot.delete(oldPath);
    }
  }
}

/**
 * @param {Repository} repository
 * @param {Snapshot[]} snapshots the base, ours and theirs
 * @param {string[]} labels of ours and theirs
 * @param {string} [favoured] "ours" or "theirs"
 * @returns {Promise<Merged>}
 */
export async function mergeTrees(repository, snapshots, labels, favoured) {
  const trees = snapshots.map((snapshot) => new Map(snapshot));
  await followRenames(repository, trees[0], trees[1], trees[2]);
  await followRenames(repository, trees[0], trees[2], trees[1]);
  const merged = { files: new Map(), conflicts: new Map(), notes: /** @type {string[]} */ ([]) };
  for (const path of pathsIn(...trees)) {
    const stages = trees.map((tree) => tree.get(path));
    const [base, ours, theirs] = stages;
    let entry = isSame(base, ours) ? theirs : ours;
    let conflict;
    if (isSame(base, ours) || isSame(base, theirs) || isSame(ours, theirs)) {
      // One side settles it.
    } else if (!ours || !theirs) {
      entry = ours ?? theirs;
      const [deleter, keeper] = ours ? labels.toReversed() : labels;
      conflict = `(modify/delete): ${path} deleted in ${deleter} and modified in ${keeper}.  Version ${keeper} of ${path} left in tree.`;
    } else {
      const contents = await Promise.all(stages.map((each) => contentOf(repository, each)));
      const [old, ...sides] = contents.map(linesOf);
      const { content, isClean } = contents.some(isBinary)
        ? { content: contents[favoured === "theirs" ? 2 : 1], isClean: Boolean(favoured) }
        : mergeLines(old, sides, labels, favoured);
      entry = entryFor(content, ours.mode === base?.mode ? theirs.mode : ours.mode);
      merged.notes.push(`Auto-merging ${path}`);
      if (!isClean) conflict = `(${base ? "content" : "add/add"}): Merge conflict in ${path}`;
    }
    if (entry) merged.files.set(path, entry);
    if (conflict) merged.conflicts.set(path, stages);
    if (conflict) merged.notes.push(`CONFLICT ${conflict}`);
  }
  const clash = pathsIn(merged.files).find((path) =>
    [...path.matchAll(/\//g)].some(({ index }) => merged.files.has(path.slice(0, index))),
  );
  if (clash)
    throw new Failure(
      `fatal: one side has a file where the other has the folder of ${clash}. Rename one of them first.`,
    );
  return merged;
}

/** Writes a merge to the working tree and the index. @type {(repository: Repository, index: Index, ours: Snapshot, merged: Merged) => Promise<void>} */
export async function mergeIntoIndex(repository, index, ours, merged) {
  await moveWorkingTree(repository, index, ours, merged.files, "merge");
  for (const [path, stages] of merged.conflicts) {
    index.files.delete(path);
    index.conflicts.set(path, stages);
  }
  writeIndex(repository, index);
  merged.notes.forEach(merged.conflicts.size > 0 ? repository.print : repository.report);
}

/** @param {Options} options */
export function favouredIn({ values: { "strategy-option": side } }) {
  if (side && side !== "ours" && side !== "theirs") throw new UsageError("-X takes only ours or theirs");
  return side;
}

/** @type {(repository: Repository, label: string) => Promise<string>} */
async function describeSource(repository, label) {
  for (const [kind, noun] of [
    ["heads", "branch"],
    ["remotes", "remote-tracking branch"],
    ["tags", "tag"],
  ]) {
    if (await repository.lookUp(`refs/${kind}/${label}`)) return `${noun} '${label}'`;
  }
  return `commit '${label}'`;
}

/**
 * @param {Repository} repository
 * @param {string} label the revision to merge
 * @param {Options} options with MERGE_OPTIONS
 * @param {string} [source] what the commit's message calls it
 */
export async function mergeRevision(repository, label, options, source) {
  const { flags } = options;
  const favoured = favouredIn(options);
  if (repository.readState("MERGE_HEAD"))
    throw new Failure(
      "fatal: You have not concluded your merge (MERGE_HEAD exists).\nPlease, commit your changes before you merge.",
    );
  const found = await repository.find(label);
  if (!found) throw new Failure(`merge: ${label} - not something we can merge`, 1);
  const [head, other] = [await repository.head(), (await repository.commit(found)).oid];
  const base = head && (await repository.mergeBase(head, other));
  if (base === other) return repository.report("Already up to date.");
  if (head && !base && !flags["allow-unrelated-histories"])
    throw new Failure("fatal: refusing to merge unrelated histories");
  const isForward = !head || (base === head && !flags["no-ff"]);
  if (!isForward && flags["ff-only"]) throw new Failure("fatal: Not possible to fast-forward, aborting.");

  const index = readIndex(repository);
  const [ours, theirs] = [await readTree(repository, head), await readTree(repository, other)];
  const staged = isForward ? [] : await compare(repository, ours, index.files);
  if (staged.length > 0)
    throw new Failure(
      `error: Your local changes to the following files would be overwritten by merge:\n  ${staged.map(({ path }) => path).join(" ")}`,
      2,
    );
  const merged = isForward
    ? { files: theirs, conflicts: new Map(), notes: [] }
    : await mergeTrees(repository, [await readTree(repository, base), ours, theirs], ["HEAD", label], favoured);
  await mergeIntoIndex(repository, index, ours, merged);
  if (head) repository.writeState("ORIG_HEAD", `${head}\n`);

  const branch = repository.branch() ?? "HEAD";
  const message =
    messageIn(repository, options) ??
    `Merge ${source ?? (await describeSource(repository, label))}${/^(?:main|master)$/.test(branch) ? "" : ` into ${branch}`}`;
  if (isForward && head) repository.report(`Updating ${short(head)}..${short(other)}\nFast-forward`);
  if (flags.squash) repository.report("Squash commit -- not updating HEAD");
  if (isForward) {
    if (!flags.squash) await repository.advance(other);
  } else if (merged.conflicts.size > 0 || flags.squash || flags["no-commit"]) {
    if (!flags.squash) repository.writeState("MERGE_HEAD", `${other}\n`);
    repository.writeState("MERGE_MSG", `${message}\n`);
    if (merged.conflicts.size === 0)
      return repository.remark("Automatic merge went well; stopped before committing as requested");
    repository.print("Automatic merge failed; fix conflicts and then commit the result.");
    return 1;
  } else {
    await record(repository, { tree: await writeTree(repository, index.files), parent: [head, other], message });
    repository.report("Merge made by the 'ort' strategy.");
  }
  if (head && !flags.quiet)
    await printChanges(repository, await compare(repository, ours, merged.files), {
      flags: { stat: true, summary: true },
    });
  return 0;
}

/** Takes back what the merge staged, and keeps changes to other files. @param {Repository} repository */
export async function abandonMerge(repository) {
  const [index, tree] = [readIndex(repository), await readTree(repository, await repository.head())];
  const untouched = [...index.files].filter(([path, entry]) => isSame(entry, tree.get(path)));
  for (const [path] of untouched) for (const snapshot of [index.files, tree]) snapshot.delete(path);
  await moveWorkingTree(repository, index, tree, tree);
  writeIndex(repository, { files: new Map([...untouched, ...index.files]), conflicts: index.conflicts });
  forgetMerge(repository);
}

/** @type {Command} */
export const merge = {
  options: `${MERGE_OPTIONS} m,message= abort`,
  async run(repository, options) {
    if (options.flags.abort && !repository.readState("MERGE_HEAD"))
      throw new Failure("fatal: There is no merge to abort (MERGE_HEAD missing).");
    if (options.flags.abort) return abandonMerge(repository);
    if (options.operands.length > 1) throw new UsageError("only one branch can be merged at a time");
    const label = options.operands[0] ?? (await repository.upstreamOf(repository.branch()))?.name;
    if (!label) throw new Failure("fatal: No remote for the current branch.");
    return mergeRevision(repository, label, options);
  },
};
