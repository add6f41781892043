"use strict";

// CommonJS holds the one copy of the code, so that `import` and `require` share their classes.

const { SandboxEngine } = require("./engine.js");
const { SandboxError } = require("./failures.js");
const { Sandbox } = require("./sandbox.js");
const { withSignal } = require("./tools/handlers.js");
const { mcpTools } = require("./tools/mcp.js");
const { tool } = require("./tools/typed.js");

module.exports = { Sandbox, SandboxEngine, SandboxError, mcpTools, tool, withSignal };
