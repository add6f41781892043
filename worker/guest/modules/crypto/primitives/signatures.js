import { partsOf, publicOf } from "./keys.js";
import { toBigEndian, toBigInt } from "./numbers.js";

/** @import { AsymmetricKey } from "./keys.js" */

const natives = host.crypto;

// libcrypto writes an ECDSA signature as DER. JOSE and crypto.subtle put its two numbers side by side (IEEE P1363).
const [INTEGER, SEQUENCE, ONE_LENGTH_BYTE] = [0x02, 0x30, 0x81];

/** @param {AsymmetricKey} key */
const numberSize = (key) => (natives.keyBits(key.handle) + 7) >> 3;

/** @type {(der: Uint8Array, size: number) => Bytes} */
function toPair(der, size) {
  const pair = new Uint8Array(2 * size);
  for (
    let at = der[1] === ONE_LENGTH_BYTE ? 3 : 2, offset = 0;
    at < der.length;
    at += 2 + der[at + 1], offset += size
  ) {
    pair.set(toBigEndian(toBigInt(der.subarray(at + 2, at + 2 + der[at + 1])), size), offset);
  }
  return pair;
}

/** @type {(pair: Uint8Array, size: number) => Bytes} */
function toDer(pair, size) {
  const body = [pair.subarray(0, size), pair.subarray(size)].flatMap((half) => {
    const digits = [...toBigEndian(toBigInt(half))];
    if (digits[0] >= 0x80) digits.unshift(0);
    return [INTEGER, digits.length, ...digits];
  });
  return Uint8Array.of(SEQUENCE, ...(body.length < 0x80 ? [] : [ONE_LENGTH_BYTE]), body.length, ...body);
}

/** @type {(key: AsymmetricKey, parameters: OsslParameters, digest: Uint8Array, asPair: boolean) => Bytes} */
export function signDigest(key, parameters, digest, asPair) {
  const signature = natives.signDigest(key.handle, parameters, digest);
  return asPair && key.kind === "ec" ? toPair(signature, numberSize(key)) : signature;
}

/**
 * @param {AsymmetricKey} key
 * @param {OsslParameters} parameters
 * @param {Uint8Array} digest
 * @param {Uint8Array} signature
 * @param {boolean} isPair
 */
export function verifyDigest(key, parameters, digest, signature, isPair) {
  if (isPair && key.kind === "ec") {
    if (signature.length !== 2 * numberSize(key)) return false;
    signature = toDer(signature, numberSize(key));
  }
  return natives.verifyDigest(key.handle, parameters, digest, signature);
}

/** @type {Record<string, { prime: bigint, smallOrder: bigint[] } | undefined>} with each such point's y, less its sign */
const EDWARDS_CURVES = {
  ed25519: {
    prime: 2n ** 255n - 19n,
    smallOrder: [0n, 1n, 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n],
  },
  ed448: { prime: 2n ** 448n - 2n ** 224n - 1n, smallOrder: [0n, 1n] },
};

/**
 * With a point of small order, one signature passes for many messages. libcrypto does not check.
 * @type {(key: AsymmetricKey, signature: Uint8Array) => boolean}
 */
function hasSmallOrder(key, signature) {
  const curve = EDWARDS_CURVES[key.kind];
  if (!curve) return false;
  const { pub } = partsOf(publicOf(key));
  return [pub, signature.subarray(0, pub.length)].some((point) => {
    const y = BigInt.asUintN(8 * pub.length - 1, toBigInt(point.toReversed())) % curve.prime;
    return curve.smallOrder.includes(y) || curve.smallOrder.includes(curve.prime - y);
  });
}

/** @type {(key: AsymmetricKey, parameters: OsslParameters, message: Uint8Array, signature: Uint8Array) => boolean} */
export const verifyMessage = (key, parameters, message, signature) =>
  natives.verifyMessage(key.handle, parameters, message, signature) && !hasSmallOrder(key, signature);
