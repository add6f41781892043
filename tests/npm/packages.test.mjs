// Each package is bundled for Node and loaded as a profile's library. It must give what the same bundle gives on Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { onNode } from "../parity/support/node.mjs";
import { startDaemon } from "../support/daemon.mjs";
import { newFolder } from "../support/processes.mjs";
import { bundleOf } from "./bundles.mjs";
import { uses } from "./uses.mjs";

const bundles = {};
for (const name of Object.keys(uses)) bundles[name] = await bundleOf(name);
const daemon = await startDaemon({ settings: [`profiles.npm.libraries=${JSON.stringify(Object.values(bundles))}`] });

for (const [name, use] of Object.entries(uses)) {
  test(name, async () => {
    const code = (library) => `async () => (${use})(require(${JSON.stringify(library)}))`;
    const { value, error } = await daemon.profile("npm").execute(code(name));
    assert.equal(error, undefined);
    const expected = onNode(code(bundles[name]), newFolder()).value;
    assert.notEqual(expected, null);
    assert.deepEqual(value, expected);
  });
}
