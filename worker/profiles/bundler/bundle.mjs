// Puts all of a profile's packages in one file, so that they share their dependencies as they do in Node. Each
// package is then a small library that reads from it.

import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { refuseNativeCode } from "./native.mjs";
import { Refusal } from "./requests.mjs";

/** @typedef {import("./project.mjs").Package} Package */

const BUNDLE = "_packages.cjs";
const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** @type {(path: string, folder: string) => boolean} */
const isWithin = (path, folder) => `${path}/`.startsWith(`${folder}/`);

/** @type {(folder: string) => string[]} where Node looks for the dependencies of the package in `folder` */
const moduleFoldersAbove = (folder) => createRequire(join(folder, "package.json")).resolve.paths("name") ?? [];

/**
 * The package itself and the code that its `exports` names, without patterns.
 * @param {Package} item
 */
function publicSpecifiers({ name, manifest }) {
  const keys = Object.keys(manifest.exports ?? {}).filter((key) => /^\.\/[^*]*[^*/]$/.test(key));
  const code = keys.filter((key) => manifest.exports[key] && !/\.(?!c?js$|mjs$|json$)[^./]+$/.test(key));
  return [name, ...code.map((key) => name + key.slice(1).replace(/\.js$/, ""))];
}

/**
 * Resolves the entry file's names as `require` does, or else as `import`. One that is neither is left out.
 * @param {string} folder
 * @param {Set<string>} unresolved gets those
 * @returns {import("esbuild").Plugin}
 */
const entryPoints = (folder, unresolved) => ({
  name: "entry-points",
  setup(plugin) {
    plugin.onResolve({ filter: /^package:/ }, async ({ path }) => {
      const specifier = path.slice("package:".length);
      for (const kind of /** @type {const} */ (["require-call", "import-statement"])) {
        for (const candidate of [specifier, `${specifier}.js`]) {
          const found = await plugin.resolve(candidate, { kind, resolveDir: folder });
          if (found.errors.length === 0) return { path: found.path, external: found.external };
        }
      }
      unresolved.add(specifier);
      return { path: specifier, external: true };
    });
  },
});

/** @type {import("esbuild").Plugin} mathjs seeds its generator as it loads, so every job would get the same numbers. */
const freshSeeds = {
  name: "fresh-seeds",
  setup: (plugin) =>
    plugin.onLoad({ filter: /\/mathjs\/.*\/seededRNG\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/(singletonRandom =).*/, "$1 () => Math.random();"),
    })),
};

/**
 * @param {string} folder
 * @param {string[]} specifiers
 * @param {string[]} [absent] imports that nothing provides. As in Node, they fail if they are ever run.
 * @returns {Promise<{ inputs: string[], unresolved: Set<string> }>}
 */
async function write(folder, specifiers, absent = []) {
  const loaders = specifiers.map(
    (name) => `[${JSON.stringify(name)}, () => require(${JSON.stringify(`package:${name}`)})]`,
  );
  const unresolved = new Set();
  try {
    const { metafile } = await build({
      stdin: { contents: `module.exports = new Map([${loaders.join(",\n")}]);`, resolveDir: folder },
      absWorkingDir: folder,
      outfile: BUNDLE,
      bundle: true,
      platform: "node",
      format: "cjs",
      conditions: [],
      external: absent,
      define: { "import.meta.url": '"file:///script.js"', "import.meta.dirname": '"/"' },
      // A library has no `import()` of its own.
      supported: { "dynamic-import": false },
      loader: { ".node": "empty" },
      minifyWhitespace: true,
      legalComments: "eof",
      tsconfigRaw: {},
      metafile: true,
      logLevel: "silent",
      plugins: [entryPoints(folder, unresolved), freshSeeds],
    });
    return { inputs: Object.keys(metafile.inputs).map((file) => resolve(folder, file)), unresolved };
  } catch (failure) {
    const { errors } = /** @type {import("esbuild").BuildFailure} */ (failure);
    if (!errors) throw failure;
    const more = errors.flatMap(({ text }) => /^Could not resolve "([^."*][^"*]*)"/.exec(text)?.[1] ?? []);
    if (more.some((name) => !absent.includes(name))) return write(folder, specifiers, [...absent, ...more]);
    const [{ text, location }] = errors;
    const cause = text.startsWith("Top-level await")
      ? "it has a top-level await, which `require` cannot wait for"
      : text;
    throw new Refusal(
      `cannot bundle ${location ? `${location.file.replace(/^.*node_modules\//, "")}:${location.line}` : "the packages"}: ${cause}`,
    );
  }
}

/**
 * An import can name any of the host's files, and Node's search for a module goes up through the temporary folder,
 * where any user can leave one.
 * @param {string[]} inputs the files that were bundled
 * @param {string} folder
 * @param {Package[]} packages
 */
function refuseOutsiders(inputs, folder, packages) {
  const local = packages.map((item) => realpathSync(item.folder)).filter((path) => !isWithin(path, folder));
  const allowed = [folder, ...local, ...local.flatMap(moduleFoldersAbove)];
  const outsider = inputs.find((file) => !allowed.some((place) => isWithin(file, place)));
  if (outsider) {
    throw new Refusal(
      `${outsider} would be bundled, though npm did not install it, and it is in no folder that you named`,
    );
  }
}

/**
 * What the operator named runs in the template. Another subpath runs when a job first asks for it.
 * @param {string} shared the bundle's name as a library
 * @param {Package} item
 */
const librarySource = (shared, { name, subpaths }) => `const loaders = require(${JSON.stringify(shared)});
const load = (subpath) => loaders.get(${JSON.stringify(name)} + subpath)?.();
Object.defineProperty(module, "exports", { get: () => load("") });
module.findSubmodule = (path) => load("/" + path);
${JSON.stringify(subpaths)}.forEach(load);
`;

/**
 * @param {string} profile
 * @param {string} scratch
 * @param {Package[]} packages
 * @returns {Promise<{ libraries: string[], warnings: string[] }>} each library as NAME=FILE
 */
export async function bundle(profile, scratch, packages) {
  const folder = realpathSync(scratch);
  for (const item of packages) refuseNativeCode(item.folder);
  const named = packages.flatMap(({ name, subpaths }) => subpaths.map((subpath) => name + subpath));

  /** @type {string[]} */
  const warnings = [];
  const all = [...new Set([...named, ...packages.flatMap(publicSpecifiers)])];
  const { inputs, unresolved } = await write(folder, all).catch((error) => {
    warnings.push(`only the subpaths that you named are included: ${error.message}`);
    return write(folder, named);
  });
  const lost = named.find((specifier) => unresolved.has(specifier));
  if (lost) throw new Refusal(`there is no module ${lost}. If its package has only subpaths, name one of those`);
  refuseOutsiders(inputs, folder, packages);
  for (const found of new Set(inputs.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []))) {
    if (existsSync(join(found, "package.json"))) refuseNativeCode(found);
  }

  const shared = `#${profile}.packages`;
  const libraries = packages.map((item) => {
    const file = `${item.name.replace("/", "+")}.cjs`;
    writeFileSync(join(folder, file), librarySource(shared, item));
    return `${item.name}=${file}`;
  });
  return { libraries: [`${shared}=${BUNDLE}`, ...libraries], warnings };
}
