// The part of `sandboxctl profile` that deals with npm packages. It runs on the operator's Node, 18 or later.
//
//   node bundler.cjs add|remove PROFILE FOLDER PACKAGE...
//
// FOLDER is a copy of the profile's files, and is brought up to date. It prints progress on stderr, and on stdout
// {libraries, packages, warnings} or {error}.

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "./bundle.mjs";
import { Project } from "./project.mjs";
import { parseRequest, Refusal } from "./requests.mjs";

async function main() {
  const [action, profile, folder, ...words] = process.argv.slice(2);
  const project = new Project(folder);
  if (action === "add") project.add(words.map(parseRequest));
  else project.remove(words);

  for (const file of readdirSync(folder)) if (file.endsWith(".cjs")) rmSync(join(folder, file));
  const packages = project.packages();
  if (packages.length === 0) return { libraries: [], packages: [], warnings: [] };
  const pinned = packages.map(({ name, manifest }) => `${name}@${manifest.version ?? "0.0.0"}`);
  console.error(`sandboxctl: bundling ${pinned.join(", ")}`);
  return { ...(await bundle(profile, folder, packages)), packages: pinned };
}

main()
  .catch((error) => ({ error: error instanceof Refusal ? error.message : String(error.stack) }))
  .then((result) => console.log(JSON.stringify(result)));
