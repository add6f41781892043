// JSON Web Keys: RFC 7518 and RFC 8037.

import { codedError } from "../../../globals/errors.js";
import { codecFor } from "../../../globals/text/codecs.js";
import { assembleKey, curveKey, JOSE_CURVES, partsOf, secretKey } from "./keys.js";
import { toBigEndian, toBigInt } from "./numbers.js";

/** @import { AsymmetricKey, Key } from "./keys.js" */

const natives = host.crypto;
const { decode: toText, encode: fromText } = codecFor("base64url");

const EDWARDS_AND_MONTGOMERY = ["Ed25519", "Ed448", "X25519", "X448"];
/** Each member with libcrypto's name for it. The first two are public. */
const RSA_PARTS = Object.entries({
  n: "n",
  e: "e",
  d: "d",
  p: "rsa-factor1",
  q: "rsa-factor2",
  dp: "rsa-exponent1",
  dq: "rsa-exponent2",
  qi: "rsa-coefficient1",
});

/** @param {string} reason */
const invalid = (reason) => codedError(TypeError, "ERR_CRYPTO_INVALID_JWK", `Invalid JWK: ${reason}`);

/**
 * @param {Key} key
 * @returns {Record<string, any>}
 */
export function toJwk(key) {
  if (key.type === "secret") return { kty: "oct", k: toText(key.bytes) };
  const parts = partsOf(key);
  if (key.kind === "rsa") {
    const members = RSA_PARTS.filter(([, part]) => part in parts);
    return {
      kty: "RSA",
      ...Object.fromEntries(members.map(([name, part]) => [name, toText(toBigEndian(parts[part]))])),
    };
  }
  if (key.kind === "ec") {
    const crv = [...JOSE_CURVES].find(([, group]) => group === parts.group)?.[0];
    if (!crv) throw codedError(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_CURVE", `Unsupported JWK EC curve: ${parts.group}.`);
    const point = natives.curvePoint(parts.group, parts.pub, false, false);
    const size = point.length >> 1;
    const [x, y] = [point.subarray(1, -size), point.subarray(-size)].map(toText);
    return { kty: "EC", x, y, crv, ...(key.type === "private" && { d: toText(toBigEndian(parts.priv, size)) }) };
  }
  const crv = EDWARDS_AND_MONTGOMERY.find((name) => name.toLowerCase() === key.kind);
  if (!crv) throw codedError(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type.");
  return { crv, ...(key.type === "private" && { d: toText(parts.priv) }), x: toText(parts.pub), kty: "OKP" };
}

/**
 * @param {Record<string, any>} jwk
 * @param {boolean} isPrivate whether to read the private members
 * @returns {Key}
 */
export function fromJwk(jwk, isPrivate) {
  /** @param {string} name */
  function member(name) {
    const text = jwk[name];
    if (typeof text !== "string") throw invalid(`"${name}" must be a string`);
    return fromText(text);
  }
  const { kty, crv } = jwk;
  if (kty === "oct") return secretKey(member("k"));
  if (kty === "RSA") {
    const parts = RSA_PARTS.slice(0, isPrivate ? undefined : 2).map(([name, part]) => [part, toBigInt(member(name))]);
    return assembleKey("rsa", Object.fromEntries(parts), isPrivate);
  }
  if (kty !== "EC" && kty !== "OKP") throw invalid(`"kty" must be RSA, EC, OKP or oct`);
  const group = kty === "EC" ? JOSE_CURVES.get(crv) : EDWARDS_AND_MONTGOMERY.find((name) => name === crv);
  if (!group) throw invalid(`there is no ${kty} curve ${crv}`);

  const pub = kty === "EC" ? Uint8Array.of(4, ...member("x"), ...member("y")) : member("x");
  const bytes = isPrivate ? member("d") : pub;
  /** @type {AsymmetricKey} */
  let key;
  try {
    key =
      kty === "EC"
        ? curveKey(group, bytes, isPrivate)
        : assembleKey(group, { [isPrivate ? "priv" : "pub"]: bytes }, isPrivate);
  } catch {
    throw invalid(`it is no key of ${crv}`);
  }
  if (!natives.areEqual(partsOf(key).pub, pub)) throw invalid("its public and private parts do not match");
  return key;
}
