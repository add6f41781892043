"use strict";

const { codeTool, searchTool } = require("./code_tool.js");
const { sandboxSession } = require("./sandbox_session.js");

module.exports = { codeTool, sandboxSession, searchTool };
