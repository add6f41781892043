// Each package is bundled for Node and loaded as a profile's library. It must give what the same bundle gives on Node.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { onNode } from "../parity/support/node.mjs";
import { startDaemon } from "../support/daemon.mjs";
import { newFolder } from "../support/processes.mjs";
import { uses } from "./uses.mjs";

const bundles = newFolder();
const bundleOf = (name) => join(bundles, `${name}.cjs`);
const names = Object.keys(uses);

for (const name of names) {
  await build({
    stdin: { contents: `module.exports = require("${name}")`, resolveDir: import.meta.dirname },
    outfile: bundleOf(name),
    bundle: true,
    platform: "node",
    logLevel: "error",
  });
}
const daemon = await startDaemon({ settings: [`profiles.npm.libraries=${JSON.stringify(names.map(bundleOf))}`] });

for (const [name, use] of Object.entries(uses)) {
  test(name, async () => {
    const code = (library) => `async () => (${use})(require(${JSON.stringify(library)}))`;
    const { value, error } = await daemon.profile("npm").execute(code(name));
    assert.equal(error, undefined);
    const expected = onNode(code(bundleOf(name)), newFolder()).value;
    assert.notEqual(expected, null);
    assert.deepEqual(value, expected);
  });
}
