import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { newFolder } from "../../support/processes.mjs";

/** The [name, code] of each script in a file of ../scripts/. */
export const scriptsIn = (file) =>
  readFileSync(join(import.meta.dirname, "../scripts", file), "utf8")
    .split(/^#### /m)
    .slice(1)
    .map((part) => /^(.*)\n([^]*)/.exec(part).slice(1));

/** The same commits then have the same hashes. */
export const GIT_ENV = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Zoë"],
    [`GIT_${role}_EMAIL`, "zoe@example.com"],
    [`GIT_${role}_DATE`, "2024-02-29T12:00:00+01:00"],
  ]),
);

export const NATIVE_ENV = { PATH: process.env.PATH, LC_ALL: "C.UTF-8", GIT_CONFIG_NOSYSTEM: "1", ...GIT_ENV };

export const runNative = (command, words, cwd = newFolder(), input) =>
  spawnSync(command, words, { cwd, input, env: NATIVE_ENV, encoding: "utf8" });
