// Small commands that answer one question about a repository.

import * as git from "isomorphic-git";
import { editsBetween, linesOf } from "../line_diff.js";
import { UsageError } from "../options.js";
import { selectCommits, WALK_OPTIONS } from "./history.js";
import { formatDate } from "./people.js";
import { byBytes, Failure, short, subjectOf } from "./repository.js";
import { contentOf, matcherFor, pathsIn, readIndex, readTree, readWorkingFile } from "./snapshots.js";

/** @import { Command, Commit } from "./repository.js" */

/** It follows first parents, and no renames. @type {Command} */
export const blame = {
  options: "L= s",
  async run(repository, options) {
    const { revisions, paths } = await repository.splitOperands(options);
    if (paths.length !== 1) throw new UsageError("give one file");
    const path = repository.fromTop(paths[0]);
    const commits = repository.walk([await repository.resolve(revisions[0] ?? "HEAD")], { firstParent: true });
    const entryIn = async (/** @type {string} */ oid) => (await readTree(repository, oid)).get(path);
    const tip = await entryIn(await repository.resolve(revisions[0] ?? "HEAD"));
    if (!tip) throw new Failure(`fatal: no such path '${path}' in ${revisions[0] ?? "HEAD"}`);
    let lines = linesOf(await contentOf(repository, revisions.length > 0 ? tip : readWorkingFile(repository, path)));
    /** @type {{ text: string, number: number, commit?: Commit }[]} */
    const rows = lines.map((text, at) => ({ text, number: at + 1 }));
    /** @type {((typeof rows)[0] | undefined)[]} the row that each of `lines` lives on in */
    let heirs = rows;
    for await (const commit of commits) {
      const older = linesOf(await contentOf(repository, await entryIn(commit.oid)));
      for (const { oldStart, oldEnd, newStart, newEnd } of editsBetween(older, lines).reverse())
        heirs = [...heirs.slice(0, newStart), ...Array(oldEnd - oldStart), ...heirs.slice(newEnd)];
      lines = older;
      for (const row of heirs) if (row) row.commit = commit;
      if (!heirs.some(Boolean)) break;
    }

    const [, first = "1", sign, last] = /^(\d+)?(?:,(\+?)(\d+)?)?$/.exec(options.values.L ?? "") ?? [undefined, "0"];
    if (first === "0") throw new UsageError("-L takes START,END or START,+COUNT");
    const shown = rows.slice(Number(first) - 1, last ? Number(last) + (sign ? Number(first) - 1 : 0) : undefined);
    const nobody = {
      name: "Not Committed Yet",
      email: "",
      timestamp: Math.floor(Date.now() / 1000),
      timezoneOffset: 0,
    };
    const width = shown.reduce((most, { commit }) => Math.max(most, (commit?.author ?? nobody).name.length), 0);
    for (const { text, number, commit } of shown) {
      const { oid = "00000000", parent = [""], author = nobody } = commit ?? {};
      const who = options.flags.s ? "" : `(${author.name.padEnd(width)} ${formatDate(author, "iso")} `;
      repository.write(
        `${`${parent.length > 0 ? "" : "^"}${oid}`.slice(0, 8)} ${who}${`${number}`.padStart(`${shown.at(-1)?.number}`.length)}) `,
      );
      repository.write(Buffer.from(text.replace(/\n?$/, "\n"), "latin1"));
    }
  },
};

/** @type {Command} */
export const shortlog = {
  options: `${WALK_OPTIONS.replace("n,max-count", "max-count")} s,summary n,numbered e,email`,
  async run(repository, options) {
    const { flags } = options;
    const { commits } = await selectCommits(repository, options);
    const groups = [
      ...Map.groupBy(commits.reverse(), ({ author }) => author.name + (flags.email ? ` <${author.email}>` : "")),
    ];
    groups.sort(([a, first], [b, second]) => (flags.numbered && second.length - first.length) || byBytes(a, b));
    for (const [name, own] of groups) {
      const subjects = own.map(({ message }) => `      ${subjectOf(message)}\n`);
      repository.print(
        flags.summary ? `${`${own.length}`.padStart(6)}\t${name}` : `${name} (${own.length}):\n${subjects.join("")}`,
      );
    }
  },
};

/** @type {Command} */
export const describe = {
  options: "tags always abbrev=",
  async run(repository, { flags, values, operands: [revision = "HEAD"] }) {
    const { oid } = await repository.resolveCommit(revision);
    /** @type {Map<string, string>} by commit */
    const tags = new Map();
    for (const name of await repository.listRefs("tags")) {
      const target = await repository.resolve(`refs/tags/${name}`);
      const commit = await repository.commit(target);
      if (commit.oid !== target || (flags.tags && !tags.has(commit.oid))) tags.set(commit.oid, name);
    }
    const history = await repository.ancestors(oid);
    const tagged = [...history].find((each) => tags.has(each));
    if (!tagged && !flags.always) throw new Failure("fatal: No names found, cannot describe anything.");
    if (!tagged) return repository.print(short(oid));
    const distance = history.difference(await repository.ancestors(tagged)).size;
    const length = Number(values.abbrev ?? 7);
    repository.print(`${tags.get(tagged)}${distance > 0 && length > 0 ? `-${distance}-g${oid.slice(0, length)}` : ""}`);
  },
};

/** @type {Command} */
export const mergeBase = {
  options: "is-ancestor",
  async run(repository, { flags, operands }) {
    if (operands.length !== 2) throw new UsageError("give two commits");
    const [first, second] = await Promise.all(operands.map(repository.resolveCommit));
    const base = await repository.mergeBase(first.oid, second.oid);
    if (flags["is-ancestor"]) return Number(base !== first.oid);
    return base ? repository.print(base) : 1;
  },
};

/** @type {Command} */
export const lsTree = {
  options: "r name-only",
  async run(repository, { flags, operands: [revision, ...paths] }) {
    if (!revision) throw new UsageError("give a revision");
    const oid = await repository.resolve(revision);
    if (!flags.r && (paths.length > 0 || repository.cwd !== repository.at.dir))
      throw new UsageError("a path is supported only with -r");
    const matches = matcherFor(repository, paths.length > 0 ? paths : ["."]);
    const entries = flags.r
      ? [...(await readTree(repository, oid))].map(([path, entry]) => ({
          path,
          oid: entry.oid,
          mode: entry.mode.toString(8),
        }))
      : (await git.readTree({ ...repository.at, oid })).tree;
    for (const { path, oid: own, mode } of entries.filter((entry) => matches(entry.path))) {
      const type = mode === "040000" ? "tree" : mode === "160000" ? "commit" : "blob";
      repository.print(
        (flags["name-only"] ? "" : `${mode} ${type} ${own}\t`) + repository.quote(repository.fromCwd(path)),
      );
    }
  },
};

/** @type {Command} */
export const symbolicRef = {
  options: "short q,quiet",
  async run(repository, { flags, operands }) {
    if (operands.length !== 1) throw new UsageError("give one name; a reference cannot be set");
    const target = /^ref: (.*)/.exec(repository.readState(operands[0]) ?? "")?.[1];
    if (target) return repository.print(flags.short ? target.replace(/^refs\/\w+\//, "") : target);
    if (flags.quiet) return 1;
    throw new Failure(`fatal: ref ${operands[0]} is not a symbolic ref`);
  },
};

const GREP_FLAGS =
  "n,line-number i,ignore-case l,files-with-matches c,count w,word-regexp v,invert-match E,extended-regexp F,fixed-strings q,quiet";

/** The shell's grep, over the tracked files. @type {Command} */
export const grep = {
  options: `${GREP_FLAGS} e=`,
  async run(repository, { flags, lists, operands }) {
    const specs = [...operands];
    const patterns = lists.e ?? specs.splice(0, 1);
    if (patterns.length === 0) throw new Failure("fatal: no pattern given");
    const { files, conflicts } = readIndex(repository);
    if (specs.length > 0 && (await repository.find(specs[0])))
      throw new UsageError("only the working tree can be searched");
    const paths = pathsIn(files, conflicts).filter(matcherFor(repository, specs.length > 0 ? specs : ["."]));
    if (paths.length === 0) return 1;
    const words = [
      ...Object.keys(flags)
        .filter((name) => name !== "e")
        .map((name) => `--${name}`),
      ...patterns.flatMap((pattern) => ["-e", pattern]),
    ];
    const { stdout, stderr, exitCode } = await repository.runProgram("grep", [
      "-HIs",
      ...words,
      "--",
      ...paths.map(repository.fromCwd),
    ]);
    repository.write(flags.count ? stdout.replace(/^.*:0\n/gm, "") : stdout);
    repository.stderr += stderr;
    return stdout ? 0 : exitCode;
  },
};
