import type { Sandbox } from "../index.js";
import type { AdapterOptions } from "./options.js";

export type Functions = Record<string, (...args: any[]) => unknown>;

export interface Provider {
  name: string;
  fns: Functions;
  /** JavaScript that runs first, and may add functions to the providers' objects. */
  prelude?: string | undefined;
}

export interface ExecuteResult {
  result: unknown;
  error?: string;
  logs?: string[];
}

export interface Executor {
  /** Never rejects. */
  execute(
    code: string,
    providers: Provider[] | Functions,
    options?: { connectors?: unknown[] },
  ): Promise<ExecuteResult>;
}

/** The `executor` of `@cloudflare/codemode`. */
export function codemodeExecutor(sandbox: Sandbox, options?: AdapterOptions): Executor;
