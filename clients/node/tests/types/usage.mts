// Never run: scripts/lint checks that the declarations allow this, and refuse what is marked.

import { Sandbox, SandboxEngine, SandboxError, withSignal, type Outcome } from "sandboxd";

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
(await session.file.read("a")) satisfies Uint8Array;
(await sandbox.session((scoped) => scoped.run<string>("''"))) satisfies string;

const result = await new SandboxEngine({ timeout: 1 }).telemetry((event) => event.errorCode).execute("1", null);
if (!result.ok) result.error satisfies string;
