// Runs jobs in the language that a profile's library adds: see ../language.d.ts.

import * as Level from "tables:EntryLevel";
import * as Fault from "tables:Fault";
import { lifecycle } from "../globals/lifecycle.js";
import { libraryNames, warmUpLibrariesInWorker } from "../modules/libraries.js";
import { decode } from "./decode.js";
import { finishWithJson } from "./ending.js";
import { failWithThrown } from "./failures.js";
import { job } from "./job.js";
import { warn } from "./log.js";
import { callToolWithJson } from "./tools.js";

/** @type {Language | undefined} */
export let language;

/** @param {Language} added */
export function startLanguage(added) {
  language = added;
  return added.start({
    libraryNames,
    write: host.load("stdio").writeOutput,
    log(level, message, kind) {
      lifecycle.flush();
      host.log(Level[level], message, kind);
    },
    limit: (name) => host.limit(name),
    decode: (json) => decode(json, 1, "data"),
    callTool: callToolWithJson,
    now: () => host.now(),
    wasRefusedMemory: () => host.wasRefusedMemory(),
  });
}

/**
 * @param {Language} own
 * @param {string} code
 */
export async function warmUpLanguage(own, code) {
  const nothing = { dataJson: "", globalsJson: "", env: {}, tools: [], inSession: false };
  const ending = await own.run({ ...nothing, code, name: "warm-up", isWarmUp: true });
  if ("fault" in ending) throw new Error(`${ending.line ? `line ${ending.line}: ` : ""}${ending.message}`);
}

export function warmUpWorker() {
  warmUpLibrariesInWorker();
  return language?.warmUpWorker?.();
}

/** @param {LanguageFailure} failure */
function failWith({ fault, retires = false, ...details }) {
  lifecycle.flush();
  host.fail(Fault[fault], host.code.describeFailure(details, undefined), retires);
}

/**
 * @param {Language} own
 * @param {string} text of the job, which may be Markdown
 * @param {JobOptions} options
 * @param {string} globalsJson
 * @param {string} dataJson
 */
export async function runInLanguage(own, text, options, globalsJson, dataJson) {
  const { turn } = job;
  const { env = {}, timeZone, tools, form, inSession = false } = options;
  job.tools = tools;
  try {
    const { code, warning, failure } = host.code.withoutFences(text, own.name, own.fenceLabels);
    if (failure) return host.fail(Fault.syntax, failure);
    if (warning) warn(warning);
    const name = inSession ? `script-${turn}` : "script";
    const ending = await own.run({
      code,
      name,
      dataJson,
      globalsJson,
      env,
      timeZone,
      tools,
      form,
      inSession,
      isWarmUp: false,
    });
    if (turn === job.turn) "fault" in ending ? failWith(ending) : finishWithJson(ending.json);
  } catch (thrown) {
    if (turn === job.turn) failWithThrown(thrown);
  }
}
