// https://webassembly.github.io/spec/web-api/. With one thread, nothing is gained by compiling while bytes arrive.

import { wrongType } from "../errors.js";
import { Response } from "./response.js";

/** @param {unknown} source a Response, or a promise of one */
export async function moduleBytes(source) {
  const response = /** @type {any} */ (await source);
  if (!(response instanceof Response)) throw wrongType("source", "an instance of Response", response);
  const { headers, ok, status } = /** @type {any} */ (response);
  const type = headers.get("content-type");
  if (type?.toLowerCase() !== "application/wasm")
    throw new TypeError(`WebAssembly response has unsupported MIME type '${type}'`);
  if (!ok) throw new TypeError(`WebAssembly response has status code ${status}`);
  return /** @type {any} */ (response).arrayBuffer();
}
