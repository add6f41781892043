// The toolchain's Node, which jobs are compared with.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { newFolder } from "../../support/processes.mjs";

const env = { ...process.env, TZ: "UTC", LC_ALL: "en_US", FORCE_COLOR: "0" };
const node = (words, options) =>
  execFileSync(process.execPath, ["--no-warnings", ...words], { env, encoding: "utf8", ...options });

/** Gives the `value` and the `logs` of the async function whose source is `code`. */
export const onNode = (code, folder) => JSON.parse(node([join(import.meta.dirname, "reference.cjs"), code, folder]));

/** Gives what a script prints, in an empty folder. */
export function runScriptOnNode(code, input) {
  const script = join(newFolder(), "script.cjs");
  writeFileSync(script, code);
  return node([script], { cwd: newFolder(), input });
}
