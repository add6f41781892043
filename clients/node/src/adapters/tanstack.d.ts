import type { Sandbox } from "../index.js";
import type { AdapterOptions } from "./options.js";

export interface IsolateConfig {
  bindings: Record<string, { inputSchema: Record<string, unknown>; execute(input: unknown): Promise<unknown> }>;
  timeout?: number | undefined;
  memoryLimit?: number | undefined;
}

export interface ExecutionResult<T = unknown> {
  success: boolean;
  value?: T;
  error?: { name: string; message: string; code: string };
  logs: string[];
}

export interface IsolateDriver {
  createContext(config: IsolateConfig): Promise<{
    execute<T = unknown>(code: string): Promise<ExecutionResult<T>>;
    /** Ends the code that is still running. */
    dispose(): Promise<void>;
  }>;
}

/** The `driver` of `@tanstack/ai-code-mode`. */
export function isolateDriver(sandbox: Sandbox, options?: AdapterOptions): IsolateDriver;
