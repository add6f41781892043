import assert from "node:assert/strict";
import { test } from "node:test";
import { sameAsNode } from "./support/compare.mjs";
import { valueOf } from "./support/daemon.mjs";
import { KEYS } from "./support/keys.mjs";

/** Each algorithm with the name of its key, and the usages of the private and the public half. */
const PAIRS = [
  [{ name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }, "rsa", "sign", "verify"],
  [{ name: "RSA-PSS", hash: "SHA-384", saltLength: 20 }, "rsa", "sign", "verify"],
  [{ name: "RSA-OAEP", hash: "SHA-1" }, "rsa", "decrypt", "encrypt"],
  ...["P-256", "P-384", "P-521"].flatMap((namedCurve) => [
    [{ name: "ECDSA", namedCurve, hash: "SHA-512" }, namedCurve, "sign", "verify"],
    [{ name: "ECDH", namedCurve }, namedCurve, "deriveBits"],
  ]),
  ...["Ed25519", "Ed448"].map((name) => [{ name }, name.toLowerCase(), "sign", "verify"]),
  ...["X25519", "X448"].map((name) => [{ name }, name.toLowerCase(), "deriveBits"]),
].map(([algorithm, key, own, ...others]) => ({
  algorithm,
  der: KEYS[key].replace(/-.*-|\n/g, ""),
  own: [own],
  others,
}));

sameAsNode(
  "asymmetric keys are imported and exported in every format",
  async (pairs) => {
    const { subtle } = crypto;
    const results = [];
    for (const { algorithm, der, own, others } of pairs) {
      const privateKey = await subtle.importKey("pkcs8", Uint8Array.fromBase64(der), algorithm, true, own);
      const { kty, n, e, crv, x, y } = await subtle.exportKey("jwk", privateKey);
      const publicKey = await subtle.importKey("jwk", { kty, n, e, crv, x, y }, algorithm, true, others);
      for (const key of [privateKey, publicKey]) console.log(key.type, key.algorithm, key.usages);
      for (const key of [privateKey, structuredClone(publicKey)]) {
        // For a private key as "raw", Node's error is not the standard's.
        for (const format of [...(key === privateKey ? [] : ["raw"]), "spki", "pkcs8", "jwk"]) {
          const again = async () => {
            const data = await subtle.exportKey(format, key);
            const { type } = await subtle.importKey(format, data, algorithm, true, key.usages);
            return [type, format === "jwk" ? data : new Uint8Array(data).toBase64()];
          };
          results.push([algorithm.name, format, await again().catch(({ name }) => name)]);
        }
      }
    }
    return results;
  },
  { data: PAIRS },
);

async function produce(pairs) {
  const message = Uint8Array.of(1, 2, 3);
  const products = [];
  for (const { algorithm, own, others } of pairs) {
    const size = { modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1) };
    const pair = await crypto.subtle.generateKey({ ...algorithm, ...size }, true, [...own, ...others]);
    const [key, output] = {
      sign: () => [pair.publicKey, crypto.subtle.sign(algorithm, pair.privateKey, message)],
      decrypt: () => [
        pair.privateKey,
        crypto.subtle.encrypt({ ...algorithm, label: message }, pair.publicKey, message),
      ],
      deriveBits: () => [
        pair.privateKey,
        crypto.subtle.deriveBits({ ...algorithm, public: pair.publicKey }, pair.privateKey),
      ],
    }[own]();
    const [jwk, peer] = await Promise.all([key, pair.publicKey].map((each) => crypto.subtle.exportKey("jwk", each)));
    products.push({ algorithm, usage: own[0], jwk, peer, output: new Uint8Array(await output).toHex() });
  }
  return products;
}

async function faultsIn(products) {
  const message = Uint8Array.of(1, 2, 3);
  const faults = [];
  for (const { algorithm, usage, jwk, peer, output } of products) {
    const read = (source) => crypto.subtle.importKey("jwk", source, algorithm, false, source.key_ops);
    const [key, bytes] = [await read(jwk), Uint8Array.fromHex(output)];
    const passes = {
      sign: async () =>
        (await crypto.subtle.verify(algorithm, key, bytes, message)) &&
        !(await crypto.subtle.verify(algorithm, key, bytes, message.subarray(1))) &&
        !(await crypto.subtle.verify(algorithm, key, bytes.subarray(1), message)),
      decrypt: async () =>
        new Uint8Array(await crypto.subtle.decrypt({ ...algorithm, label: message }, key, bytes)).toHex() === "010203",
      deriveBits: async () =>
        new Uint8Array(await crypto.subtle.deriveBits({ ...algorithm, public: await read(peer) }, key)).toHex() ===
        output,
    }[usage];
    if (!(await passes())) faults.push(algorithm);
  }
  return faults;
}

test("Node takes the keys, signatures, ciphertexts and secrets that a job makes", async () => {
  assert.deepEqual(await faultsIn(await valueOf(produce, { data: PAIRS })), []);
});

test("a job takes those that Node makes", async () => {
  assert.deepEqual(await valueOf(faultsIn, { data: await produce(PAIRS) }), []);
});

sameAsNode("AES encrypts, decrypts, wraps and notices a changed byte", async () => {
  const { subtle } = crypto;
  const filled = (size) => Uint8Array.from({ length: size }, (_, at) => 255 - at);
  const shown = (promise) =>
    promise.then(
      (buffer) => new Uint8Array(buffer).toHex(),
      ({ name }) => name,
    );
  const results = [];
  for (const algorithm of [
    { name: "AES-CBC", iv: filled(16) },
    { name: "AES-CBC", iv: filled(8) },
    ...[0, 1, 2, 64, 128, 129].map((length) => ({ name: "AES-CTR", counter: new Uint8Array(16).fill(255), length })),
    ...[undefined, 0, 32, 96, 100].map((tagLength) => ({ name: "aes-gcm", iv: filled(12), tagLength })),
    ...[0, 16, 64].map((size) => ({ name: "AES-GCM", iv: filled(size), additionalData: filled(5) })),
  ]) {
    for (const [keySize, size] of [
      [16, 0],
      [24, 16],
      [32, 50],
    ]) {
      const key = await subtle.importKey("raw", filled(keySize), algorithm.name, true, ["decrypt", "encrypt"]);
      const sealed = await shown(subtle.encrypt(algorithm, key, filled(size)));
      results.push([algorithm.name, key.algorithm, key.usages, await subtle.exportKey("jwk", key), sealed]);
      if (sealed.endsWith("Error")) continue;
      const bytes = Uint8Array.fromHex(sealed);
      results.push(await shown(subtle.decrypt(algorithm, key, bytes)));
      bytes[bytes.length - 1] ^= 1;
      results.push(await shown(subtle.decrypt(algorithm, key, bytes)));
    }
  }
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const inner = await subtle.importKey("raw", filled(32), hmac, true, ["sign"]);
  for (const algorithm of [{ name: "AES-KW" }, { name: "AES-GCM", iv: filled(12) }]) {
    const wrapper = await subtle.generateKey({ ...algorithm, length: 256 }, false, ["wrapKey", "unwrapKey"]);
    for (const format of ["raw", "jwk"]) {
      const wrapped = await subtle.wrapKey(format, inner, wrapper, algorithm);
      const key = await subtle.unwrapKey(format, wrapped, wrapper, algorithm, hmac, true, ["sign"]);
      results.push(await subtle.exportKey("jwk", key));
    }
  }
  return results;
});

sameAsNode("keys are derived, for every kind of secret key", async () => {
  const { subtle } = crypto;
  const results = [];
  for (const size of [0, 9]) {
    for (const name of ["HKDF", "PBKDF2"]) {
      const salt = new Uint8Array(size);
      const base = await subtle.importKey("raw", salt, name, false, ["deriveKey", "deriveBits"]);
      const algorithm = { name, hash: "SHA-384", salt, info: salt, iterations: 3 };
      for (const length of [0, 8, 12, 520, null]) {
        results.push(
          await subtle.deriveBits(algorithm, base, length).then(
            (bits) => new Uint8Array(bits).toHex(),
            (error) => error.name,
          ),
        );
      }
      for (const [type, usage] of [
        [{ name: "AES-GCM", length: 192 }, "encrypt"],
        [{ name: "HMAC", hash: "SHA-512" }, "sign"],
        [{ name: "HMAC", hash: "SHA-1", length: 40 }, "sign"],
      ]) {
        const key = await subtle.deriveKey(algorithm, base, type, true, [usage]);
        results.push(key.algorithm, await subtle.exportKey("jwk", key));
      }
    }
  }
  return results;
});

sameAsNode("crypto.subtle rejects with the errors that the standard names", async () => {
  const { subtle } = crypto;
  const raw = new Uint8Array(16);
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const curve = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const key = await subtle.importKey("raw", raw, hmac, false, ["sign"]);
  const pair = await subtle.generateKey(curve, true, ["sign", "verify"]);
  const jwk = await subtle.exportKey("jwk", pair.privateKey);
  const exchange = await subtle.generateKey("X25519", false, ["deriveBits"]);
  const rsa = { name: "RSA-PSS", hash: "SHA-256", modulusLength: 1024 };
  const actions = [
    () => subtle.sign("HMAC", key),
    () => subtle.sign("HMAC", {}, raw),
    () => subtle.sign("HMAC", key, "text"),
    () => subtle.sign("HMAC", key, new Uint8Array(new SharedArrayBuffer(1))),
    () => subtle.sign.call({}, "HMAC", key, raw),
    () => subtle.sign("Ed25519", key, raw),
    () => subtle.sign("ECDSA", pair.privateKey, raw),
    () => subtle.sign(curve, pair.publicKey, raw),
    () => subtle.verify("HMAC", key, raw, raw),
    () => subtle.encrypt("HMAC", key, raw),
    () => subtle.digest({}, raw),
    () => subtle.exportKey("raw", key),
    () => subtle.exportKey("pem", key),
    () => subtle.importKey("raw", raw, hmac, true, []),
    () => subtle.importKey("raw", raw, hmac, true, ["encrypt"]),
    () => subtle.importKey("raw", raw, hmac, true, ["whatever"]),
    () => subtle.importKey("raw", raw, "HMAC", true, ["sign"]),
    () => subtle.importKey("raw", raw, { ...hmac, hash: "MD5" }, true, ["sign"]),
    () => subtle.importKey("raw", raw.subarray(16), hmac, true, ["sign"]),
    () => subtle.importKey("raw", raw.subarray(1), "AES-GCM", true, ["encrypt"]),
    () => subtle.importKey("raw", raw, "HKDF", true, ["deriveBits"]),
    () => subtle.importKey("spki", raw, hmac, true, ["sign"]),
    ...["raw", "spki"].map((format) => () => subtle.importKey(format, raw, curve, true, ["verify"])),
    () => subtle.importKey("pkcs8", raw, curve, true, ["sign"]),
    () => subtle.importKey("raw", raw, "Ed25519", true, ["verify"]),
    ...[
      { kty: "RSA" },
      { crv: "P-384" },
      { x: jwk.y },
      { d: jwk.x },
      { y: undefined },
      { alg: "ES384" },
      { use: "enc" },
      { ext: false },
      { key_ops: [] },
    ].map((change) => () => subtle.importKey("jwk", { ...jwk, ...change }, curve, true, ["sign"])),
    () => subtle.generateKey({ name: "AES-CBC", length: 100 }, true, ["encrypt"]),
    () => subtle.generateKey({ ...curve, namedCurve: "P-255" }, true, ["sign"]),
    () => subtle.generateKey(curve, true, ["verify"]),
    () => subtle.generateKey({ ...rsa, publicExponent: Uint8Array.of(1) }, true, ["sign"]),
    () => subtle.generateKey({ ...rsa, publicExponent: [3] }, true, ["sign"]),
    () => subtle.deriveBits({ name: "X25519", public: pair.publicKey }, exchange.privateKey),
    () => subtle.deriveBits({ name: "X25519", public: exchange.publicKey }, exchange.privateKey, 264),
    async () => {
      const zero = await subtle.importKey("raw", new Uint8Array(32), "X25519", true, []);
      return subtle.deriveBits({ name: "X25519", public: zero }, exchange.privateKey);
    },
  ];
  return Promise.all(
    actions.map((action, at) =>
      action().then(
        () => `${at}: done`,
        ({ name }) => `${at}: ${name}`,
      ),
    ),
  );
});
