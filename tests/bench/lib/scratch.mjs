import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A new folder, which lasts until `cleanup` is disposed of. */
export const scratchFolder = (cleanup) => cleanup.use(mkdtempDisposableSync(join(tmpdir(), "sandboxd-bench-"))).path;
