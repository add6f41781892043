import { exec, stringify } from "./intrinsics.js";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

/**
 * One step of a path such as `result.rows[0]["a b"]`.
 * @param {string | number} key
 */
export const pathStep = (key) => (typeof key === "string" && exec(IDENTIFIER, key) ? `.${key}` : `[${stringify(key)}]`);

/** @param {string} key */
export const isTag = (key) => key === "$bytes" || key === "$bigint" || key === "$literal";
