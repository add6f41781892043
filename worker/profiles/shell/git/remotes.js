// Commands that reach a server: clone, fetch, pull and push. And remote, which names one.

import fs from "node:fs";
import { basename, resolve } from "node:path";
import * as git from "isomorphic-git";
import { httpForGit as http } from "../network.js";
import { UsageError } from "../options.js";
import { checkName } from "./branches.js";
import { createRepository } from "./config.js";
import { MERGE_OPTIONS, mergeRevision } from "./merge.js";
import { rebaseOn } from "./replay.js";
import { Failure, short } from "./repository.js";
import { moveWorkingTree, readIndex, readTree, writeIndex } from "./snapshots.js";

/** @import { Command, Repository } from "./repository.js" */

/** @type {(repository: Repository, name: string) => Promise<string>} */
async function urlOf(repository, name) {
  const url = await repository.setting(`remote.${name}.url`);
  if (!url) throw new Failure(`fatal: '${name}' does not appear to be a git repository`);
  if (!/^https?:\/\//.test(url))
    throw new Failure(`fatal: unable to access '${url}': only http and https are supported`);
  return url;
}

/** @param {string} url */
const unreachable = (url) => (/** @type {Error} */ error) => {
  throw new Failure(`fatal: unable to access '${url}': ${error.message}`);
};

/** @param {Repository} repository */
const defaultRemote = async (repository) => (await repository.upstreamOf(repository.branch()))?.remote ?? "origin";

/** @type {(repository: Repository, kind: string) => Promise<Map<string, string>>} */
const readRefs = async (repository, kind) =>
  new Map(
    await Promise.all(
      (await repository.listRefs(kind)).map(
        async (name) => /** @type {const} */ ([name, await repository.resolve(`refs/${kind}/${name}`)]),
      ),
    ),
  );

/** @type {(repository: Repository, remote: string, options: { ref?: string, depth?: number, singleBranch?: boolean, prune?: boolean }) => Promise<git.FetchResult>} */
async function download(repository, remote, options) {
  const url = await urlOf(repository, remote);
  return git
    .fetch({
      ...repository.at,
      http,
      remote,
      tags: !options.singleBranch,
      ...options,
      remoteRef: options.ref ?? "HEAD",
      ref: options.ref ?? "HEAD",
    })
    .catch(unreachable(url));
}

/** @type {(repository: Repository, remote: string, options: Parameters<typeof download>[2]) => Promise<void>} */
async function fetchAndReport(repository, remote, options) {
  const before = await readRefs(repository, `remotes/${remote}`);
  await download(repository, remote, options);
  const lines = [];
  for (const [name, oid] of await readRefs(repository, `remotes/${remote}`)) {
    const old = before.get(name);
    if (old !== oid && name !== "HEAD")
      lines.push(
        ` ${old ? `  ${short(old)}..${short(oid)} ` : "* [new branch]     "} ${name.padEnd(10)} -> ${remote}/${name}`,
      );
  }
  if (lines.length > 0)
    repository.remark([`From ${(await urlOf(repository, remote)).replace(/\.git$/, "")}`, ...lines].join("\n"));
}

/** @param {string | undefined} text */
function depthIn(text) {
  if (text !== undefined && !/^[1-9]\d*$/.test(text))
    throw new Failure(`fatal: depth ${text} is not a positive number`);
  return text === undefined ? undefined : Number(text);
}

/** @type {Command} */
export const clone = {
  options: "q,quiet b,branch= depth= single-branch",
  needsRepository: false,
  async run(repository, { flags, values, operands: [url, name = basename(url ?? "", ".git")] }) {
    if (!url) throw new UsageError("give a repository to clone");
    const folder = resolve(repository.cwd, name);
    const existed = fs.existsSync(folder);
    if (existed && fs.readdirSync(folder).length > 0)
      throw new Failure(`fatal: destination path '${name}' already exists and is not an empty directory.`);
    const depth = depthIn(values.depth);
    repository.remark(`Cloning into '${name}'...`);
    await createRepository(repository, folder);
    try {
      await git.addRemote({ ...repository.at, remote: "origin", url });
      const { fetchHead, defaultBranch } = await download(repository, "origin", {
        ref: values.branch,
        depth,
        singleBranch: Boolean(depth || flags["single-branch"]),
      });
      if (!fetchHead) return repository.remark("warning: You appear to have cloned an empty repository.");
      const branch = values.branch ?? defaultBranch?.replace("refs/heads/", "");
      const isBranch = branch && (await repository.lookUp(`refs/remotes/origin/${branch}`));
      const { oid } = await repository.commit(fetchHead);
      repository.writeState("HEAD", isBranch ? `ref: refs/heads/${branch}\n` : `${oid}\n`);
      await repository.advance(oid);
      repository.isQuiet = true;
      if (isBranch) await repository.setUpstream(branch, "origin", branch);
      const index = readIndex(repository);
      await moveWorkingTree(repository, index, new Map(), await readTree(repository, oid));
      writeIndex(repository, index);
    } catch (error) {
      fs.rmSync(existed ? `${folder}/.git` : folder, { recursive: true });
      throw error;
    }
  },
};

/** @type {Command} */
export const fetch = {
  options: "q,quiet all p,prune t,tags depth=",
  async run(repository, { flags, values, operands: [named, ref, ...more] }) {
    if (more.length > 0 || ref?.includes(":")) throw new UsageError("give at most one branch, and no refspec");
    const remotes = flags.all
      ? (await git.listRemotes(repository.at)).map((each) => each.remote)
      : [named ?? (await defaultRemote(repository))];
    for (const name of remotes)
      await fetchAndReport(repository, name, {
        ref,
        singleBranch: Boolean(ref),
        prune: flags.prune,
        depth: depthIn(values.depth),
      });
  },
};

/** @type {Command} */
export const pull = {
  options: `${MERGE_OPTIONS} no-rebase r,rebase`,
  async run(repository, options) {
    const [name = await defaultRemote(repository), ref = (await repository.upstreamOf(repository.branch()))?.branch] =
      options.operands;
    if (!ref)
      throw new Failure(
        "There is no tracking information for the current branch.\nhint: git pull <remote> <branch>",
        1,
      );
    await fetchAndReport(repository, name, { ref });
    const rebases =
      options.flags.rebase || (!options.flags["no-rebase"] && (await repository.setting("pull.rebase")) === "true");
    if (rebases && !options.flags["ff-only"] && (await repository.head()))
      return rebaseOn(repository, `${name}/${ref}`, options);
    return mergeRevision(
      repository,
      `${name}/${ref}`,
      options,
      `branch '${ref}' of ${(await urlOf(repository, name)).replace(/\.git$/, "")}`,
    );
  },
};

/** @type {(repository: Repository, remote: string, refspec: string, flags: Record<string, boolean | undefined>) => Promise<string | undefined>} a line of the report, if anything changed */
async function pushOne(repository, remote, refspec, flags) {
  const url = await urlOf(repository, remote);
  const [written, named] = refspec.replace(/^\+/, "").split(":");
  const source = written === "HEAD" ? (repository.branch() ?? written) : written;
  const kind = (await repository.lookUp(`refs/tags/${source}`)) ? "tags" : "heads";
  const target = (named ?? source).replace(/^refs\/\w+\//, "");
  const removes = flags.delete || source === "";
  const oid = removes ? undefined : await repository.find(source);
  if (!removes && !oid)
    throw new Failure(
      `error: src refspec ${source} does not match any\nerror: failed to push some refs to '${url}'`,
      1,
    );
  checkName(target, "branch");
  let old = "";
  await git
    .push({
      ...repository.at,
      http,
      remote,
      ref: removes ? "HEAD" : source,
      remoteRef: `refs/${kind}/${target}`,
      force: flags.force || refspec.startsWith("+"),
      delete: removes,
      onPrePush: ({ remoteRef }) => (old = remoteRef.oid) !== oid,
    })
    .catch((error) => {
      if (error.code === "UserCanceledError") return;
      const isBehind = error.code === "PushRejectedError" || (error.code === "NotFoundError" && old);
      if (!isBehind && error.code !== "GitPushError") unreachable(url)(error);
      throw new Failure(
        `To ${url}\n ! [rejected]        ${source} -> ${target} (${isBehind ? "fetch first" : error.message})\nerror: failed to push some refs to '${url}'`,
        1,
      );
    });
  if (flags["set-upstream"] && kind === "heads" && !removes) await repository.setUpstream(source, remote, target);
  if (!oid) return ` - [deleted]         ${target}`;
  if (old === oid) return undefined;
  return ` ${/^0+$/.test(old) ? `* [new ${kind === "tags" ? "tag]   " : "branch]"}     ` : `  ${short(old)}..${short(oid)} `} ${source} -> ${target}`;
}

/** @type {Command} */
export const push = {
  options: "q,quiet u,set-upstream f,force d,delete tags",
  async run(repository, { flags, operands }) {
    const [name = await defaultRemote(repository), ...refspecs] = operands;
    const url = await urlOf(repository, name);
    if (flags.tags) refspecs.push(...(await repository.listRefs("tags")));
    else if (refspecs.length === 0) {
      const branch = repository.branch();
      const upstream = await repository.upstreamOf(branch);
      if (!upstream)
        throw new Failure(
          `fatal: The current branch ${branch} has no upstream branch.\nTo push the current branch and set the remote as upstream, use\n\n    git push --set-upstream ${name} ${branch}\n`,
        );
      refspecs.push(`${branch}:${upstream.branch}`);
    }
    const lines = [];
    for (const refspec of refspecs) lines.push(await pushOne(repository, name, refspec, flags));
    repository.remark(
      lines.some(Boolean) ? [`To ${url}`, ...lines.filter(Boolean)].join("\n") : "Everything up-to-date",
    );
  },
};

/** @type {Command} */
export const remote = {
  options: "v,verbose",
  async run(repository, { flags, operands: [action, name, url] }) {
    const remotes = await git.listRemotes(repository.at);
    if (!action)
      return remotes.forEach((each) =>
        repository.print(
          flags.verbose
            ? ["fetch", "push"].map((use) => `${each.remote}\t${each.url} (${use})`).join("\n")
            : each.remote,
        ),
      );
    if (!/^(?:add|set-url|get-url|remove|rm)$/.test(action) || !name || (!url && /add|set/.test(action)))
      throw new UsageError("give add NAME URL, set-url NAME URL, get-url NAME or remove NAME");
    const known = remotes.find((each) => each.remote === name);
    if (action === "add" && known) throw new Failure(`error: remote ${name} already exists.`, 3);
    if (action === "add") return git.addRemote({ ...repository.at, remote: name, url });
    if (!known) throw new Failure(`error: No such remote '${name}'`, 2);
    if (action === "get-url") return repository.print(known.url);
    if (action === "set-url") return repository.set(`remote.${name}.url`, url);
    for (const ref of await repository.listRefs(`remotes/${name}`))
      await git.deleteRef({ ...repository.at, ref: `refs/remotes/${name}/${ref}` });
    return git.deleteRemote({ ...repository.at, remote: name });
  },
};
