// A profile's packages as an npm project, whose package.json and lock file pin their versions.

import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { Refusal } from "./requests.mjs";

/**
 * @typedef {object} Package
 * @property {string} name
 * @property {string} folder
 * @property {Record<string, any>} manifest its package.json
 * @property {string[]} subpaths those that the operator named; "" stands for the package itself
 */

const NPM_FLAGS = [
  "--ignore-scripts",
  // npm builds a git dependency despite that flag.
  "--git=false",
  "--no-bin-links",
  // They are nearly always native code, for which a package then has a fallback.
  "--omit=optional",
  "--save",
  "--save-exact",
  "--package-lock",
  "--omit-lockfile-registry-resolved",
  "--no-audit",
  "--no-fund",
  "--no-update-notifier",
  "--loglevel=error",
];

/** @param {string} folder */
export function manifestIn(folder) {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8").replace(/^\ufeff/, ""));
  } catch (error) {
    throw new Refusal(`${folder} is not a package: ${/** @type {Error} */ (error).message}`);
  }
}

export class Project {
  #folder;
  /** @type {{ dependencies: Record<string, string>, folders: Record<string, string>, subpaths: Record<string, string[]> }} */
  #own = { dependencies: {}, folders: {}, subpaths: {} };

  /** @param {string} folder */
  constructor(folder) {
    this.#folder = folder;
    if (existsSync(join(folder, "package.json"))) Object.assign(this.#own, manifestIn(folder));
  }

  /** @param {import("./requests.mjs").Request[]} requests */
  add(requests) {
    const { dependencies, folders } = this.#own;
    /** @type {string[]} */
    const specs = [];
    for (const request of requests) {
      if (request.kind === "registry") {
        const { name, version, subpath } = request;
        this.#want(name, subpath);
        // Another subpath of a package leaves its version as it is.
        if (subpath && !version && (dependencies[name] || folders[name])) continue;
        delete dependencies[name];
        specs.push(version ? `${name}@${version}` : name);
      } else if (request.kind === "folder") {
        const { name } = manifestIn(request.path);
        if (!/^(@[\w.~-]+\/)?\w[\w.~-]*$/.test(name ?? ""))
          throw new Refusal(`${request.path}/package.json needs a name`);
        folders[name] = request.path;
        delete dependencies[name];
      } else {
        // Named by its content, or the lock file would stand for an older tarball of the same name.
        const file = `${createHash("sha256").update(readFileSync(request.path)).digest("hex").slice(0, 16)}.tgz`;
        copyFileSync(request.path, join(this.#folder, file));
        specs.push(`./${file}`);
      }
    }
    if (specs.length > 0) console.error("sandboxctl: installing with npm, and running no install script");
    this.#install(specs);
  }

  /** @param {string[]} names */
  remove(names) {
    const { dependencies, folders, subpaths } = this.#own;
    for (const name of names) {
      if (!dependencies[name] && !folders[name]) throw new Refusal(`the profile has no package ${name}`);
      for (const table of [dependencies, folders, subpaths]) delete table[name];
    }
    this.#install([]);
  }

  /** @returns {Package[]} */
  packages() {
    const { dependencies, folders, subpaths } = this.#own;
    return Object.keys({ ...dependencies, ...folders })
      .sort()
      .map((name) => {
        const folder = folders[name] ?? join(this.#folder, "node_modules", name);
        return { name, folder, manifest: manifestIn(folder), subpaths: subpaths[name] ?? [""] };
      });
  }

  /**
   * @param {string} name
   * @param {string} subpath
   */
  #want(name, subpath) {
    const { dependencies, folders, subpaths } = this.#own;
    const before = subpaths[name] ?? (dependencies[name] || folders[name] ? [""] : []);
    subpaths[name] = [...new Set([...before, subpath.replace(/\.js$/, "")])];
  }

  #save() {
    writeFileSync(
      join(this.#folder, "package.json"),
      JSON.stringify({ name: "profile", private: true, ...this.#own }, null, 2),
    );
  }

  /** @param {string[]} specs */
  #install(specs) {
    this.#save();
    if (specs.length > 0 || Object.keys(this.#own.dependencies).length > 0) {
      const words = ["install", "--prefix", this.#folder, ...NPM_FLAGS, "--", ...specs];
      const { status, error } = spawnSync("npm", words, { cwd: this.#folder, stdio: ["ignore", 2, 2] });
      if (status !== 0)
        throw new Refusal(error ? `cannot run npm: ${error.message}` : "npm could not install the packages");
      this.#own.dependencies = manifestIn(this.#folder).dependencies ?? {};
    }
    const { dependencies, folders } = this.#own;
    for (const name of Object.keys(dependencies)) delete folders[name];
    this.#save();

    for (const file of readdirSync(this.#folder)) {
      if (file.endsWith(".tgz") && !Object.values(dependencies).includes(`file:${file}`))
        rmSync(join(this.#folder, file));
    }
    // A folder is used where it lies, with the dependencies that are installed around it.
    for (const [name, folder] of Object.entries(folders)) {
      const link = join(this.#folder, "node_modules", name);
      mkdirSync(dirname(link), { recursive: true });
      rmSync(link, { recursive: true, force: true });
      symlinkSync(folder, link);
    }
  }
}
