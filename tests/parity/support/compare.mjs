import assert from "node:assert/strict";
import { test } from "node:test";
import { newFolder } from "../../support/processes.mjs";
import { daemon, execute } from "./daemon.mjs";
import { onNode, runScriptOnNode } from "./node.mjs";

// Snippets may call these two, whose source is sent along.

/** The value, or what a script would look at in the error. */
export function attempt(action) {
  try {
    return action();
  } catch ({ name, code, message }) {
    return { name, code, message };
  }
}

/** For errors whose wording is the implementation's own. */
export function thrownKind(action) {
  const { name, code } = attempt(() => void action()) ?? { name: "nothing was thrown" };
  return { name, code };
}

const withoutFrames = (text) =>
  text.replace(/\n +(at [^\n]*?|\.\.\. \d+ lines matching cause stack trace \.\.\.)(?=( \{|,)?$)/gm, "");

/** Tests that a function gives the same value, and logs the same text, on Node and in a job. */
export function sameAsNode(name, snippet, { withFiles = false, data } = {}) {
  test(name, async () => {
    const code = `async () => { ${attempt}\n${thrownKind}\nreturn (${snippet})(${JSON.stringify(data) ?? ""}); }`;
    const pending = execute(code, withFiles ? await daemon.call("session.open") : {});
    const expected = onNode(code, withFiles ? newFolder() : "/");
    const { value, logs, error } = await pending;
    assert.equal(error, undefined);
    assert.ok(expected.value !== null || expected.logs.length > 0, "the snippet shows nothing");
    assert.deepEqual(value, expected.value);
    assert.deepEqual(
      logs.map(({ level, message }) => [
        ["warn", "error"].includes(level) ? "stderr" : "stdout",
        withoutFrames(message),
      ]),
      expected.logs.map(({ stream, text }) => [stream, withoutFrames(text)]),
    );
  });
}

/** Tests that the body of a function, run as a whole script with no value, prints the same on Node and in a job. */
export function printsAsNode(name, script, { data, withFiles = false } = {}) {
  test(name, async () => {
    const code = `${script}`.replace(/^[^{]*\{|\}$/g, "");
    const pending = execute(code, { data, ...(withFiles && (await daemon.call("session.open"))) });
    const printed = runScriptOnNode(code, data);
    const { value, logs, error } = await pending;
    assert.deepEqual([error, value], [undefined, null]);
    assert.notEqual(printed, "");
    assert.equal(logs.map(({ message }) => `${message}\n`).join(""), printed);
  });
}
