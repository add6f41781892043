// init and config.

import fs from "node:fs";
import { resolve } from "node:path";
import * as git from "isomorphic-git";
import { UsageError } from "../options.js";
import { checkName } from "./branches.js";
import { Failure, globalSettings } from "./repository.js";

/** @import { Command, Repository } from "./repository.js" */

/** @type {(repository: Repository, folder: string, branch?: string) => Promise<void>} */
export async function createRepository(repository, folder, branch) {
  repository.at.dir = "";
  const defaultBranch = branch ?? (await repository.setting("init.defaultBranch")) ?? "master";
  checkName(defaultBranch, "branch");
  repository.at.dir = folder;
  fs.mkdirSync(folder, { recursive: true });
  await git.init({ ...repository.at, defaultBranch });
  // isomorphic-git's own turns file modes off, and ignores case.
  repository.writeState(
    "config",
    "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tsymlinks = false\n",
  );
}

/** @type {Command} */
export const init = {
  options: "q,quiet b,initial-branch=",
  needsRepository: false,
  async run(repository, { values, operands }) {
    const folder = resolve(repository.cwd, operands[0] ?? ".");
    const exists = fs.existsSync(`${folder}/.git/HEAD`);
    if (!exists) await createRepository(repository, folder, values["initial-branch"]);
    repository.report(
      `${exists ? "Reinitialized existing" : "Initialized empty"} Git repository in ${resolve(folder, ".git")}/`,
    );
  },
};

/** @type {(repository: Repository) => Promise<string[][]>} */
async function ownSettings(repository) {
  const keys = new Set();
  let prefix = "";
  for (const line of (repository.readState("config") ?? "").split("\n")) {
    const [, section, subsection, name] = /^\s*(?:\[([\w.-]+)(?: "(.*)")?\]|([\w-]+))/.exec(line) ?? [];
    if (section) prefix = `${section.toLowerCase()}.${subsection ? `${subsection}.` : ""}`;
    if (name) keys.add(prefix + name.toLowerCase());
  }
  return Promise.all([...keys].map(async (path) => [path, `${await git.getConfig({ ...repository.at, path })}`]));
}

/** @type {Command} */
export const config = {
  options: "global local get unset l,list add",
  needsRepository: false,
  async run(repository, { flags, operands: [key, value] }) {
    if (flags.list) {
      const settings = [
        ...(flags.local ? [] : globalSettings),
        ...(flags.global || !repository.at.dir ? [] : await ownSettings(repository)),
      ];
      return settings.forEach((setting) => repository.print(setting.join("=")));
    }
    if (key === undefined) throw new UsageError("give a key");
    if (!/^[\w-]+\.(?:[^\n"]*\.)?[A-Za-z][\w-]*$/.test(key)) throw new Failure(`error: invalid key: ${key}`, 1);
    if (value?.includes("\n")) throw new UsageError("a value must be one line");
    const isReading = flags.get || (value === undefined && !flags.unset);
    if (!flags.global && !repository.at.dir && (flags.local || !isReading))
      throw new Failure("fatal: not in a git directory");
    const found = flags.global
      ? globalSettings.get(key.toLowerCase())
      : flags.local || !isReading
        ? await git.getConfig({ ...repository.at, path: key })
        : await repository.setting(key);
    if (isReading) return found === undefined ? 1 : repository.print(`${found}`);
    if (flags.unset && found === undefined) return 5;
    if (!flags.global)
      return git.setConfig({ ...repository.at, path: key, value: flags.unset ? undefined : value, append: flags.add });
    if (flags.unset) globalSettings.delete(key.toLowerCase());
    else globalSettings.set(key.toLowerCase(), value);
  },
};
