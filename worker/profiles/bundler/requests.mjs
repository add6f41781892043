import { statSync } from "node:fs";
import { builtinModules } from "node:module";
import { resolve } from "node:path";

/** An error whose message is all that the operator needs. */
export class Refusal extends Error {}

/**
 * @typedef {{ kind: "registry", name: string, version: string, subpath: string }} RegistryRequest
 * @typedef {RegistryRequest | { kind: "tarball" | "folder", path: string }} Request
 */

const REGISTRY = /^((?:@[\w.~-]+\/)?\w[\w.~-]*)(?:@(npm:(?:@[\w.~-]+\/)?[^/:]+|[^/:]+))?(\/[^:#]+)?$/;

/**
 * @param {string} word NAME[@VERSION][/SUBPATH], or the path of a tarball or a folder
 * @returns {Request}
 */
export function parseRequest(word) {
  if (/^[./]|^[^:]*\.(tgz|tar\.gz)$/.test(word)) {
    const path = resolve(word);
    const facts = statSync(path, { throwIfNoEntry: false });
    if (!facts) throw new Refusal(`there is no file or folder ${path}`);
    if (facts.isDirectory()) return { kind: "folder", path };
    if (/\.(tgz|tar\.gz)$/.test(path)) return { kind: "tarball", path };
    throw new Refusal(
      `${word} is neither a package's folder nor a .tgz file. List a lone file in profiles.NAME.libraries`,
    );
  }
  const [, name, version = "", subpath = ""] = REGISTRY.exec(word) ?? [];
  // npm builds a git dependency by running its scripts.
  if (!name)
    throw new Refusal(`"${word}" is not NAME[@VERSION][/SUBPATH]. For a URL or git, give a tarball or a folder`);
  if (builtinModules.includes(name)) throw new Refusal(`${name} is one of Node's modules, which need no profile`);
  return { kind: "registry", name, version, subpath };
}
