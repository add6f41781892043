// Never run: scripts/lint checks that the declarations allow this, and refuse what is marked.

import { Sandbox, SandboxEngine, SandboxError, tool, withSignal, type Outcome } from "sandboxd";

await using sandbox = new Sandbox({ private: true, limits: { timeoutMs: 100 } });

const tools = { files: { read: withSignal(async (signal, path: string) => signal.aborted || path) } };
const outcome: Outcome<number> = await sandbox.execute<number>("1", null, { tools });
// @ts-expect-error: only a success has a value
outcome.value;
if (outcome.ok) outcome.value satisfies number;
else new SandboxError(outcome).isSystemError satisfies boolean;

// @ts-expect-error: the limit is timeoutMs
await sandbox.run("1", null, { limits: { timeout: 1 } });

await using session = await sandbox.session({ idleTimeoutMs: 1000 });
(await session.file.read("a")).toString("utf8");
outcome.files?.["a"]?.toString("utf8");
(await sandbox.session((scoped) => scoped.run<string>("''"))) satisfies string;

const result = await new SandboxEngine({ timeout: 1 }).telemetry((event) => event.errorCode).execute("1", null);
if (!result.ok) result.error satisfies string;

interface Given {
  tools: Shop;
  globals: Texts;
}
interface Shop {
  price(item: string): number;
}
interface Texts {
  name: string;
}
declare const { tools: shop, globals: texts }: Given;
await sandbox.run("1", null, { tools: shop, globals: texts, env: texts, files: texts });
await sandbox.run("1", null, { tools: { shop, twice: (number) => number * 2 } });
await sandbox.describe({ tools: shop, limits: { timeoutMs: 1 } });
// @ts-expect-error: a variable is a string
await sandbox.run("1", null, { env: { PORT: 80 } });
// @ts-expect-error: a tool is a function
await sandbox.run("1", null, { tools: { key: 7 } });

const none = undefined;
new Sandbox({ url: process.env["URL"], token: process.env["TOKEN"], onWarning: none, limits: { cpuMs: none } });
await sandbox.run("1", null, { signal: none, tools: none, onEvent: none, language: none, isolation: none });
await sandbox.attach("id", { tenant: none }).file.read("a", { offset: none, length: none });
await session.file.write("a", "b", { append: none });
await session.file.delete("a", { recursive: none });
await sandbox.session({ workspace: none });
new SandboxEngine({ timeout: none });

const { pool, reuse, sessionCount, uptimeMs, profiles, templates } = await sandbox.status();
[pool.maxActive, reuse.idle, sessionCount, uptimeMs, profiles.length, templates?.[0].warmCount ?? 0] satisfies number[];

const pay = tool({
  inputSchema: { type: "object" },
  needsApproval: (input) => input.sum > 9,
  execute: ({ sum }) => sum,
});
await sandbox.run("1", null, { tools: { pay }, approve: async ({ name }) => ({ approved: false, reason: name }) });
