export { Sandbox, SandboxEngine, SandboxError, mcpTools, tool, withSignal } from "./index.js";
