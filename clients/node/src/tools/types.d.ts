import type { OrInterface } from "../index.js";

/** The script chooses the arguments, so a plain function must check them. */
export type Tool = (...args: any[]) => unknown;

/** Nested objects give dotted names: `{ files: { read } }` is the script's `tools.files.read`. */
export interface Tools {
  [name: string]: Tool | TypedTool | OrInterface<Tools> | undefined;
}

/** Makes a tool whose first parameter is a signal, which aborts when nobody waits for its answer any more. */
export function withSignal<Args extends any[], Result>(
  tool: (signal: AbortSignal, ...args: Args) => Result,
): (...args: Args) => Result;

/** What the client uses of a Standard Schema, such as zod's, Valibot's or ArkType's. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Validation<Output> | Promise<Validation<Output>>;
    readonly types?: { readonly output: Output } | undefined;
  };
}

export type Validation<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | {
      readonly issues: readonly {
        readonly message: string;
        readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
      }[];
    };

export type JsonSchema = { readonly [keyword: string]: any; readonly "~standard"?: undefined };

export interface ToolContext {
  /** Aborts when nobody waits for the answer any more. */
  signal: AbortSignal;
}

export interface ToolDefinition<Input = any, Result = unknown> {
  description?: string | undefined;
  /** Of the tool's one argument, which is checked before `execute` or `needsApproval` sees it. */
  inputSchema?: StandardSchema<Input> | JsonSchema | undefined;
  /** What a model is shown, where `inputSchema` is a Standard Schema that cannot give its own JSON Schema. */
  inputJsonSchema?: JsonSchema | undefined;
  /** Only shown to a model. The answer is not checked. */
  outputSchema?: StandardSchema | JsonSchema | undefined;
  /** Whether the job's `approve` must allow the call. */
  needsApproval?: boolean | ((input: NoInference<Input>) => boolean | PromiseLike<boolean>) | undefined;
  execute(input: Input, context: ToolContext): Result;
}

/** `NoInfer`, which TypeScript before 5.4 lacks. */
type NoInference<T> = [T][T extends unknown ? 0 : never];

declare const typed: unique symbol;

export interface TypedTool<Input = any, Result = unknown> extends Readonly<ToolDefinition<Input, Result>> {
  readonly [typed]: true;
}

/** Makes a tool that is declared to a model, and whose argument is checked. */
export function tool<Input = any, Result = unknown>(
  definition: ToolDefinition<Input, Result>,
): TypedTool<Input, Result>;

export interface ApprovalRequest extends ToolContext {
  /** With its dots, as in `files.delete`. */
  name: string;
  /** As `execute` would get it. */
  input: any;
}

/** The script is told the `reason` for a no. */
export type Approval = boolean | { approved: boolean; reason?: string | undefined };

export type Approve = (request: ApprovalRequest) => Approval | PromiseLike<Approval>;

/** An entry of an MCP server's `tools/list`. */
export interface McpTool {
  name: string;
  title?: string | undefined;
  description?: string | undefined;
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema | undefined;
  annotations?: { readOnlyHint?: boolean | undefined; destructiveHint?: boolean | undefined } | undefined;
}

/** What `mcpTools` uses of the `Client` of `@modelcontextprotocol/sdk`. */
export interface McpClient {
  listTools(params?: { cursor: string }): Promise<{ tools: McpTool[]; nextCursor?: string | undefined }>;
  callTool(params: { name: string; arguments: any }, schema?: undefined, options?: ToolContext): Promise<any>;
}

export interface McpToolsOptions {
  /** A function is asked once about each tool. */
  needsApproval?: boolean | ((tool: McpTool) => boolean) | undefined;
}

/** Turns the tools of a connected MCP client into a script's. */
export function mcpTools(client: McpClient, options?: McpToolsOptions): Promise<Record<string, TypedTool>>;

export {};
