// RSA and the elliptic curves.

import * as primitives from "../../modules/crypto/primitives/index.js";
import * as member from "./parameters.js";
import { dataError, digestFor, invalidAccess, leadingBits, notSupported, operationError } from "./parameters.js";

/** @import { Algorithm, Members } from "./parameters.js" */
/** @import { AsymmetricKey } from "../../modules/crypto/primitives/keys.js" */

const { assembleKey, curveKey, curveOf, digestOf, generateKey, JOSE_CURVES, partsOf, publicOf } = primitives;
const { signDigest, toBigEndian, toBigInt, verifyDigest } = primitives;
const natives = host.crypto;

const SIGNING = { public: ["verify"], private: ["sign"] };
const DERIVING = { public: [], private: ["deriveKey", "deriveBits"] };
const CURVE_FORMATS = ["spki", "pkcs8", "jwk", "raw", "raw-public"];

/** @type {(kind: string, key: AsymmetricKey) => AsymmetricKey} */
function ofKind(kind, key) {
  if (key.kind !== kind) throw dataError("Invalid key type");
  return key;
}

/**
 * @param {(parameters: any, algorithm: any) => { name: string }} hashOf
 * @param {(parameters: any) => OsslParameters} paddingOf
 * @returns {Pick<Algorithm, "usages" | "sign" | "verify">}
 */
const hashedSignatures = (hashOf, paddingOf) => ({
  usages: SIGNING,
  sign(parameters, { key, algorithm }, data) {
    const digest = digestFor(hashOf(parameters, algorithm));
    return signDigest(key, { digest: digest.name, ...paddingOf(parameters) }, digestOf(digest, data), true);
  },
  verify(parameters, { key, algorithm }, data, signature) {
    const digest = digestFor(hashOf(parameters, algorithm));
    return verifyDigest(
      key,
      { digest: digest.name, ...paddingOf(parameters) },
      digestOf(digest, data),
      signature,
      true,
    );
  },
});

/**
 * @param {string} name
 * @param {Record<string, Members>} members of its own operations
 * @param {(bits: string) => string} jwkName
 * @returns {Omit<Algorithm, "usages">}
 */
const rsa = (name, members, jwkName) => ({
  name,
  members: {
    generateKey: { modulusLength: member.unsigned(32), publicExponent: member.bigInteger, hash: member.hash },
    importKey: { hash: member.hash },
    ...members,
  },
  formats: ["spki", "pkcs8", "jwk"],
  generate({ modulusLength, publicExponent }) {
    const e = toBigInt(publicExponent);
    if (e < 3n || e % 2n === 0n) throw operationError("The public exponent must be odd, and at least 3");
    return generateKey("rsa", { bits: modulusLength, e });
  },
  adopt: (_, key) => ofKind("rsa", key),
  describe: ({ hash }, key) => ({
    modulusLength: natives.keyBits(key.handle),
    publicExponent: toBigEndian(partsOf(publicOf(key)).e),
    hash,
  }),
  jwkNames: ({ hash }) => (hash.name.startsWith("SHA-") ? [jwkName(hash.name.slice(4))] : []),
});

/** @type {(parameters: unknown, algorithm: any) => { name: string }} */
const hashOfKey = (_, algorithm) => algorithm.hash;
const SALT = { saltLength: member.unsigned(31) };
const LABEL = { "label?": member.bytes };

/** @type {Algorithm[]} */
const RSA = [
  {
    ...rsa("RSASSA-PKCS1-v1_5", { sign: {}, verify: {} }, (bits) => `RS${bits}`),
    ...hashedSignatures(hashOfKey, () => ({})),
  },
  {
    ...rsa("RSA-PSS", { sign: SALT, verify: SALT }, (bits) => `PS${bits}`),
    ...hashedSignatures(hashOfKey, ({ saltLength }) => ({ "pad-mode": "pss", saltlen: saltLength })),
  },
  {
    ...rsa("RSA-OAEP", { encrypt: LABEL, decrypt: LABEL }, (bits) => (bits === "1" ? "RSA-OAEP" : `RSA-OAEP-${bits}`)),
    usages: { public: ["encrypt", "wrapKey"], private: ["decrypt", "unwrapKey"] },
    crypt({ label }, { key, algorithm }, data, encrypts) {
      const { name } = digestFor(algorithm.hash);
      const parameters = { "pad-mode": "oaep", digest: name, "oaep-label": label?.length > 0 ? label : undefined };
      return (encrypts ? natives.encryptWithKey : natives.decryptWithKey)(key.handle, parameters, data).buffer;
    },
  },
];

/** @param {{ namedCurve: string }} parameters */
function groupOf({ namedCurve }) {
  const group = namedCurve.startsWith("P-") && JOSE_CURVES.get(namedCurve);
  if (!group) throw notSupported("Unrecognized namedCurve");
  return group;
}

/** @type {NonNullable<Algorithm["derive"]>} */
function agree({ public: peer }, { key, algorithm }, bits) {
  if (peer.key.type !== "public") throw invalidAccess("algorithm.public must be a public key");
  if (peer.algorithm.name !== algorithm.name)
    throw invalidAccess("The public and private keys must be of the same type");
  if (peer.algorithm.namedCurve !== algorithm.namedCurve) throw invalidAccess("Named curve mismatch");
  const secret = natives.agreeOnSecret(key.handle, {}, peer.key.handle);
  if (bits !== null && bits > secret.length * 8) throw operationError("derived bit length is too small");
  return bits === null ? secret : leadingBits(secret, bits);
}

const AGREEING = { deriveBits: { public: member.cryptoKey } };

/** @type {(name: string, members: Record<string, Members>) => Omit<Algorithm, "usages">} */
const nistCurve = (name, members) => ({
  name,
  members: { generateKey: { namedCurve: member.text }, importKey: { namedCurve: member.text }, ...members },
  formats: CURVE_FORMATS,
  generate: (parameters) => generateKey("ec", { group: groupOf(parameters) }),
  fromRaw: (parameters, point) => curveKey(groupOf(parameters), point, false),
  adopt(parameters, key) {
    const group = groupOf(parameters);
    if (curveOf(ofKind("ec", key)) !== group) throw dataError("Named curve mismatch");
    const isPrivate = key.type === "private";
    if (!natives.isValidKey(key.handle, isPrivate)) throw dataError("Invalid keyData");
    // Made anew, so that it is exported with its whole point however it came.
    const { pub, priv } = partsOf(key);
    return curveKey(group, isPrivate ? toBigEndian(priv) : pub, isPrivate);
  },
  describe: ({ namedCurve }) => ({ namedCurve }),
});

/** @type {(name: string, members: Record<string, Members>) => Omit<Algorithm, "usages">} */
const modernCurve = (name, members) => ({
  name,
  members: { generateKey: {}, importKey: {}, ...members },
  formats: CURVE_FORMATS,
  generate: () => generateKey(name),
  fromRaw: (_, pub) => assembleKey(name, { pub }, false),
  adopt: (_, key) => ofKind(name.toLowerCase(), key),
});

/** @param {{ context?: Uint8Array }} parameters */
const contextOf = ({ context }) => (context?.length ? { "context-string": context } : {});

/** @type {(name: string, members: Members) => Algorithm} */
const edwards = (name, members) => ({
  ...modernCurve(name, { sign: members, verify: members }),
  usages: SIGNING,
  jwkNames: () => [name, "EdDSA"],
  sign: (parameters, { key }, data) => natives.signMessage(key.handle, contextOf(parameters), data),
  verify: (parameters, { key }, data, signature) =>
    primitives.verifyMessage(key, contextOf(parameters), data, signature),
});

/** @type {Algorithm[]} */
export const ASYMMETRIC = [
  ...RSA,
  {
    ...nistCurve("ECDSA", { sign: { hash: member.hash }, verify: { hash: member.hash } }),
    ...hashedSignatures(
      ({ hash }) => hash,
      () => ({}),
    ),
    jwkNames: ({ namedCurve }) => [undefined, namedCurve === "P-521" ? "ES512" : `ES${namedCurve.slice(2)}`],
  },
  { ...nistCurve("ECDH", AGREEING), usages: DERIVING, derive: agree },
  edwards("Ed25519", {}),
  edwards("Ed448", { "context?": member.bytes }),
  ...["X25519", "X448"].map((name) => ({ ...modernCurve(name, AGREEING), usages: DERIVING, derive: agree })),
];
