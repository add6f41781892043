import { codedError, wrongType } from "../../globals/errors.js";
import { inspect } from "../../globals/inspect.js";
import { findCodec, utf8 } from "../../globals/text/codecs.js";
import { bytesOf, types } from "../../globals/types.js";

/**
 * @param {string} name
 * @param {string} rule
 * @param {unknown} value
 */
export const wrongValue = (name, rule, value) =>
  codedError(TypeError, "ERR_INVALID_ARG_VALUE", `The argument '${name}' ${rule}. Received ${inspect(value)}`);

/**
 * @param {any} value text, bytes or a `file:` URL
 * @param {string} [name]
 * @returns {string}
 */
export function toPath(value, name = "path") {
  const isUrl = value?.protocol === "file:" && typeof value.pathname === "string";
  const path = isUrl ? decodeURIComponent(value.pathname) : types.isUint8Array(value) ? utf8.decode(value) : value;
  if (typeof path !== "string") throw wrongType(name, "of type string or an instance of Buffer or URL", value);
  if (path.includes("\0")) throw wrongValue(name, "must be a string, Uint8Array, or URL without null bytes", path);
  return path;
}

/**
 * @param {any} value an object, or just an encoding
 * @returns {Record<string, any>}
 */
export function toOptions(value) {
  const options = typeof value === "string" ? { encoding: value } : (value ?? {});
  if (typeof options !== "object") throw wrongType("options", "one of type string or object", value);
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !findCodec(encoding)) {
    throw wrongValue("encoding", "is invalid encoding", encoding);
  }
  return options;
}

/**
 * @param {unknown} data
 * @param {string} [encoding]
 */
export function toContent(data, encoding) {
  if (typeof data === "string") return (findCodec(encoding) ?? utf8).encode(data);
  const bytes = bytesOf(data);
  if (!bytes) throw wrongType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
  return bytes;
}
