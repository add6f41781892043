import { equal } from "node:assert/strict";
import { PATIENT } from "../../support/daemon.mjs";

/** Runs jobs in one language. `more` holds any other params of `execute`. */
export function speaking(daemon, language) {
  const execute = (code, more) =>
    daemon.call("execute", { code, language, ...more, limits: { ...PATIENT, ...more?.limits } });
  async function valueOf(code, more) {
    const { value, error } = await execute(code, more);
    equal(error, undefined, code);
    return value;
  }
  const errorOf = async (code, more) => (await execute(code, more)).error;
  return { execute, valueOf, errorOf };
}
