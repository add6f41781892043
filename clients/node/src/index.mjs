export { Sandbox, SandboxEngine, SandboxError, withSignal } from "./index.js";
