// What differs between two snapshots.

import { linesOf } from "../line_diff.js";
import { byBytes } from "./repository.js";
import { contentOf, isSame, pathsIn } from "./snapshots.js";

/**
 * @import { Repository } from "./repository.js"
 * @import { Entry, Snapshot } from "./snapshots.js"
 * @typedef {{ kind: "A" | "D" | "M" | "R", path: string, oldPath: string, before?: Entry, after?: Entry, similarity?: number }} Change
 */

/** More pairs than this are renames only if they are identical. */
const MOST_COMPARED = 2500;

/** @type {(before: Buffer, after: Buffer) => number} the percentage of bytes in lines that both have */
function similarityOf(before, after) {
  const unused = Map.groupBy(linesOf(before), (line) => line);
  const shared = linesOf(after).reduce((sum, line) => sum + (unused.get(line)?.pop()?.length ?? 0), 0);
  return Math.floor((100 * shared) / Math.max(before.length, after.length, 1));
}

/** @type {(repository: Repository, changes: Change[]) => Promise<Change[]>} */
async function pairRenames(repository, changes) {
  const [removed, added] = ["D", "A"].map((kind) => changes.filter((change) => change.kind === kind));
  const pairs = [];
  for (const from of removed) {
    for (const to of added) {
      if (from.before?.oid === to.after?.oid) pairs.push({ from, to, similarity: 100 });
      else if (removed.length * added.length <= MOST_COMPARED) {
        const similarity = similarityOf(
          await contentOf(repository, from.before),
          await contentOf(repository, to.after),
        );
        if (similarity >= 50) pairs.push({ from, to, similarity });
      }
    }
  }
  const result = new Set(changes);
  for (const { from, to, similarity } of pairs.sort((a, b) => b.similarity - a.similarity)) {
    if (!result.has(from) || !result.has(to)) continue;
    result.delete(from);
    result.delete(to);
    result.add({ ...to, kind: "R", oldPath: from.path, before: from.before, similarity });
  }
  return [...result].sort((a, b) => byBytes(a.path, b.path));
}

/**
 * @param {Repository} repository
 * @param {Snapshot} from
 * @param {Snapshot} to
 * @param {(path: string) => boolean} [matches]
 */
export async function compare(repository, from, to, matches = () => true, findsRenames = true) {
  /** @type {Change[]} */
  const changes = pathsIn(from, to)
    .filter((path) => !isSame(from.get(path), to.get(path)) && matches(path))
    .map((path) => ({
      kind: !from.has(path) ? "A" : to.has(path) ? "M" : "D",
      path,
      oldPath: path,
      before: from.get(path),
      after: to.get(path),
    }));
  return findsRenames ? pairRenames(repository, changes) : changes;
}
