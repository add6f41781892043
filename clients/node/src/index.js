"use strict";

// CommonJS holds the one copy of the code, so that `import` and `require` share their classes.

const { SandboxEngine } = require("./engine.js");
const { SandboxError } = require("./failures.js");
const { Sandbox } = require("./sandbox.js");
const { withSignal } = require("./tools.js");

module.exports = { Sandbox, SandboxEngine, SandboxError, withSignal };
