// The command `tools`, which calls the job's tools.

import { defineCommand } from "just-bash";
import { readable } from "./text.js";

/** @type {(stderr: string, exitCode: number) => import("just-bash").ExecResult} */
const failure = (stderr, exitCode) => ({ stdout: "", stderr: `tools: ${stderr}\n`, exitCode });

/** @param {() => { runtime: LanguageRuntime, names: string[] }} ofJob */
export const toolsCommand = (ofJob) =>
  defineCommand("tools", async ([name, ...words], { stdin }) => {
    const { runtime, names } = ofJob();
    if (name === undefined) return { stdout: names.map((each) => `${each}\n`).join(""), stderr: "", exitCode: 0 };
    const values = words.map((word) =>
      word === "-" ? Buffer.from(String(stdin), "latin1").toString() : readable(word),
    );
    for (const [at, value] of values.entries()) {
      try {
        JSON.parse(value);
      } catch (/** @type {any} */ error) {
        return failure(`argument ${at + 1} of ${name} must be JSON, as in '{"key": 1}': ${error.message}`, 2);
      }
    }
    try {
      // The text is passed on, so that no long number loses digits. Line breaks can only lie between its tokens.
      const { isError, json } = await runtime.callTool(name, `[${values.join(",").replace(/[\r\n]/g, " ")}]`);
      if (!isError) return { stdout: `${json}\n`, stderr: "", exitCode: 0 };
      return failure(`${name}: ${JSON.parse(json).message ?? "the tool failed"}`, 1);
    } catch (/** @type {any} */ error) {
      return failure(error.message, 1);
    }
  });
