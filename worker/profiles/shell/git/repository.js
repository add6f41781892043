// One run of git: its repository's references, revisions and settings, and its output.

import fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import * as git from "isomorphic-git";

/**
 * @typedef {object} Command
 * @property {string} options as readOptions takes them
 * @property {(repository: Repository, options: import("../options.js").Options) => Promise<number | void>} run
 * @property {boolean} [needsRepository] true unless it says otherwise
 * @typedef {git.CommitObject & { oid: string }} Commit
 */

/**
 * A cherry-pick, revert or rebase that has not ended. Only this git reads it.
 * @typedef {object} Sequence
 * @property {"cherry-pick" | "revert" | "rebase"} command
 * @property {string[]} todo the commits that are left
 * @property {boolean} [isBetween] the first of them has not reached the index
 * @property {string} origin HEAD before it began
 * @property {string} [onto] of a rebase
 * @property {string} [branch] the one that is rebased
 * @property {string} [favoured] from -X
 * @property {boolean} [keepsStaged] from --no-commit
 * @property {boolean} [notesSource] from -x
 */

/** Its message is printed as it is. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status = 128) {
    super(message);
    this.status = status;
  }
}

/** `git config --global`. In a file, it would be part of a repository at the top of the workspace. @type {Map<string, string>} */
export const globalSettings = new Map();

export const short = (/** @type {string} */ oid) => oid.slice(0, 7);
export const subjectOf = (/** @type {string} */ message) =>
  message
    .trim()
    .split(/\n\s*\n/)[0]
    .replaceAll("\n", " ");
/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @type {(a: string, b: string) => number} as git sorts */
export const byBytes = (a, b) => (a < b ? -1 : Number(a > b));

const FILE_CALLS = "chmod lstat mkdir readFile readdir readlink rmdir stat symlink unlink writeFile".split(" ");
// Node's own promises wait for a turn of the event loop.
const promises = Object.fromEntries(
  FILE_CALLS.map((name) => [
    name,
    async (/** @type {unknown[]} */ ...values) => /** @type {any} */ (fs)[`${name}Sync`](...values),
  ]),
);

export class Repository {
  /** @type {Buffer[]} */
  stdout = [];
  stderr = "";
  isQuiet = false;
  /** @type {Map<string, string>} from `-c` */
  overrides = new Map();
  /** What each call of isomorphic-git takes. `dir` is empty outside a repository. */
  at = { fs: /** @type {any} */ ({ promises }), dir: "", cache: {} };
  /** @type {Map<string, Commit>} */
  #commits = new Map();

  /**
   * @param {string} cwd
   * @param {Record<string, string | undefined>} env
   * @param {() => Buffer} readInput
   * @param {(name: string, words: string[], cwd: string) => Promise<import("just-bash").ExecResult>} runProgram
   */
  constructor(cwd, env, readInput, runProgram) {
    this.cwd = cwd;
    this.env = env;
    this.readInput = readInput;
    /** @type {(name: string, words: string[]) => ReturnType<typeof runProgram>} another command of the shell */
    this.runProgram = (name, words) => runProgram(name, words, this.cwd);
  }

  /** @param {string | Uint8Array} content */
  write = (content) => void this.stdout.push(Buffer.from(content));
  /** @param {string} line */
  print = (line) => this.write(`${line}\n`);
  /** @param {string} line for stdout, unless `--quiet` was given */
  report = (line) => void (this.isQuiet || this.print(line));
  /** @param {string} line for stderr, likewise */
  remark = (line) => void (this.isQuiet || (this.stderr += `${line}\n`));

  discover() {
    for (let folder = this.cwd; !this.at.dir; folder = dirname(folder)) {
      if (fs.existsSync(join(folder, ".git/HEAD"))) this.at.dir = folder;
      if (folder === "/") break;
    }
    return this.at.dir !== "";
  }

  /** @param {string} path from the top of the repository */
  absolute = (path) => join(this.at.dir, path);
  /** @param {string} path likewise */
  fromCwd = (path) => (relative(this.cwd, this.absolute(path)) || ".") + (path.endsWith("/") ? "/" : "");

  /** @param {string} operand */
  fromTop(operand) {
    const path = relative(
      this.at.dir,
      operand.startsWith(":/") ? this.absolute(operand.slice(2)) : resolve(this.cwd, operand),
    );
    if (/^\.\.(?:\/|$)/.test(path))
      throw new Failure(`fatal: ${operand}: '${operand}' is outside repository at '${this.at.dir}'`);
    return path;
  }

  /** @param {string} name of a file in .git */
  readState(name) {
    const path = this.absolute(`.git/${name}`);
    return fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined;
  }

  /** @type {(name: string, content?: string | Uint8Array) => void} with no content, removes it */
  writeState(name, content) {
    const path = this.absolute(`.git/${name}`);
    if (content === undefined) fs.rmSync(path, { force: true });
    else fs.writeFileSync(path, content);
  }

  /** @type {(key: string) => Promise<string | undefined>} */
  async setting(key) {
    const own = this.at.dir ? await git.getConfig({ ...this.at, path: key }) : undefined;
    return this.overrides.get(key.toLowerCase()) ?? own?.toString() ?? globalSettings.get(key.toLowerCase());
  }

  /** @type {(key: string, value: string | undefined) => Promise<void>} */
  set = (key, value) => git.setConfig({ ...this.at, path: key, value });

  /** @returns {Sequence | undefined} */
  sequence = () => JSON.parse(this.readState("SEQUENCE") ?? "null") ?? undefined;

  /** The newest first. `stamp` says who made one, and when. */
  stashes = () =>
    Array.from(
      (this.readState("logs/refs/stash") ?? "").matchAll(/^\w+ (\w+) (.*?)\t(.*)/gm),
      ([, oid, stamp, message]) => ({ oid, stamp, message }),
    ).reverse();

  /** Nothing if HEAD is detached. */
  branch = () => /^ref: refs\/heads\/(.*)/.exec(this.readState("HEAD") ?? "")?.[1];
  /** Nothing before the first commit. */
  head = () => this.lookUp("HEAD");

  /** @type {(ref: string) => Promise<string | undefined>} */
  lookUp = (ref) => git.resolveRef({ ...this.at, ref }).catch(() => undefined);
  /** @type {(ref: string, value: string) => Promise<void>} */
  setRef = (ref, value) => git.writeRef({ ...this.at, ref, value, force: true });
  /** @param {string} kind such as "heads" */
  listRefs = async (kind) => (await git.listRefs({ ...this.at, filepath: `refs/${kind}` })).sort(byBytes);

  /** @param {string} oid where the current branch is to point, or a detached HEAD */
  async advance(oid) {
    const branch = this.branch();
    await this.setRef(branch ? `refs/heads/${branch}` : "HEAD", oid);
  }

  /** @param {string | undefined} branch */
  async upstreamOf(branch) {
    const [remote, ref] = [await this.setting(`branch.${branch}.remote`), await this.setting(`branch.${branch}.merge`)];
    const name = ref?.replace("refs/heads/", "");
    return remote && name ? { remote, branch: name, name: `${remote}/${name}` } : undefined;
  }

  /** @type {(branch: string, remote: string, remoteBranch: string) => Promise<void>} */
  async setUpstream(branch, remote, remoteBranch) {
    await this.set(`branch.${branch}.remote`, remote);
    await this.set(`branch.${branch}.merge`, `refs/heads/${remoteBranch}`);
    this.report(`branch '${branch}' set up to track '${remote}/${remoteBranch}'.`);
  }

  /** @type {(oid: string) => Promise<Commit>} of a commit, or of a tag of one */
  async commit(oid) {
    let commit = this.#commits.get(oid);
    if (!commit) {
      const read = await git.readCommit({ ...this.at, oid });
      commit = { ...read.commit, oid: read.oid };
      this.#shallow ??= this.readState("shallow") ?? "";
      if (this.#shallow.includes(read.oid)) commit.parent = [];
      this.#commits.set(oid, commit);
    }
    return commit;
  }
  /** @type {string | undefined} */
  #shallow;

  /** @type {(oid: string) => Promise<Buffer>} */
  blob = async (oid) => Buffer.from((await git.readBlob({ ...this.at, oid })).blob);

  /** @type {(revision: string) => Promise<string | undefined>} the object that it names */
  async find(revision) {
    const [, base, step, count] = /^(.+)(?:([~^])(\d*)|\^\{(?:commit)?\})$/.exec(revision) ?? [];
    if (base) {
      let oid = await this.find(base);
      const times = Number(count || 1);
      if (oid && (!step || times === 0)) return (await this.commit(oid)).oid;
      if (oid && step === "^") return (await this.commit(oid)).parent[times - 1];
      for (let done = 0; oid && done < times; done++) oid = (await this.commit(oid)).parent[0];
      return oid;
    }
    const stashed = /^stash@\{(\d+)\}$/.exec(revision);
    if (stashed) return this.stashes()[Number(stashed[1])]?.oid;
    const tracking = /^(.*)@\{u(?:pstream)?\}$/.exec(revision);
    if (tracking) return this.lookUp(`refs/remotes/${(await this.upstreamOf(tracking[1] || this.branch()))?.name}`);
    if (/\.\.|^[./]|[:*]/.test(revision)) return undefined;
    const named = await this.lookUp(revision === "@" ? "HEAD" : revision);
    // isomorphic-git takes any file in .git for a reference.
    if (named && /^[0-9a-f]{40}$/.test(named)) return named;
    return /^[0-9a-f]{4,}$/.test(revision)
      ? git.expandOid({ ...this.at, oid: revision }).catch(() => undefined)
      : undefined;
  }

  /** @param {string} revision */
  async resolve(revision) {
    const oid = await this.find(revision);
    if (oid) return oid;
    throw new Failure(
      `fatal: ambiguous argument '${revision}': unknown revision or path not in the working tree.\n` +
        "Use '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'",
    );
  }

  /** @param {string} revision */
  resolveCommit = async (revision) => this.commit(await this.resolve(revision));

  /**
   * Commits and their ancestors, the newest first.
   * @param {string[]} starts
   * @param {{ hidden?: Set<string>, firstParent?: boolean }} [options]
   */
  async *walk(starts, { hidden, firstParent } = {}) {
    const seen = new Set(hidden);
    /** @type {Commit[]} */
    const queue = [];
    for (let next = starts; ;) {
      for (const oid of next) {
        const commit = await this.commit(oid);
        if (seen.has(commit.oid)) continue;
        seen.add(commit.oid);
        const place = queue.findIndex(({ committer }) => committer.timestamp < commit.committer.timestamp);
        queue.splice(place < 0 ? queue.length : place, 0, commit);
      }
      const commit = queue.shift();
      if (!commit) return;
      yield commit;
      next = firstParent ? commit.parent.slice(0, 1) : commit.parent;
    }
  }

  /** @param {string[]} starts which are among them */
  ancestors = async (...starts) => new Set((await Array.fromAsync(this.walk(starts))).map(({ oid }) => oid));

  /** @type {(first: string, second: string) => Promise<string | undefined>} */
  async mergeBase(first, second) {
    const ours = await this.ancestors(first);
    const common = (await Array.fromAsync(this.walk([second]))).filter(({ oid }) => ours.has(oid));
    const older = new Set(common.flatMap(({ parent }) => parent));
    return common.find(({ oid }) => !older.has(oid))?.oid;
  }

  /**
   * Splits operands into revisions and paths, as git does where `--` is left out.
   * @param {import("../options.js").Options} options
   */
  async splitOperands({ operands, dashes }) {
    let count = Math.max(dashes, 0);
    if (dashes < 0) {
      while (count < operands.length && (await this.#isRevision(operands[count]))) count++;
    }
    return { revisions: operands.slice(0, count), paths: operands.slice(count) };
  }

  /** @param {string} operand */
  async #isRevision(operand) {
    const ends = operand
      .replace(/^\^/, "")
      .split(/\.{2,3}/)
      .filter(Boolean);
    return ends.length > 0 && (await Promise.all(ends.map((end) => this.find(end)))).every(Boolean);
  }

  /** @param {string} path */
  quote(path) {
    if (this.quotesPaths === false ? !/["\\\p{Cc}]/u.test(path) : !/["\\]|[^ -~]/.test(path)) return path;
    const text = this.quotesPaths === false ? path : Buffer.from(path).toString("latin1");
    const special = this.quotesPaths === false ? /["\\\p{Cc}]/gu : /["\\]|[^ -~]/g;
    return `"${text.replace(special, (c) => ('"\\\t\n\r'.includes(c) ? JSON.stringify(c).slice(1, -1) : `\\${c.charCodeAt(0).toString(8).padStart(3, "0")}`))}"`;
  }
  quotesPaths = true;
}
