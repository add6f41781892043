import type { ExecuteOptions } from "../index.js";

/** Options of every job that an adapter runs, over those of its `Sandbox`. */
export type AdapterOptions = Omit<ExecuteOptions, "tools" | "approve" | "form" | "signal" | "collect" | "language">;
