import { generateKeyPairSync } from "node:crypto";

const pem = (type, options) => generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });

/** Private keys, which Node has made. */
export const KEYS = {
  rsa: pem("rsa", { modulusLength: 2048 }),
  ...Object.fromEntries(["P-256", "P-384", "P-521"].map((namedCurve) => [namedCurve, pem("ec", { namedCurve })])),
  ...Object.fromEntries(["ed25519", "ed448", "x25519", "x448"].map((type) => [type, pem(type)])),
};
