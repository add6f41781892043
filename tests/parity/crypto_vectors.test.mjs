// The answers that the standards publish. Each is asked of crypto.subtle and of node:crypto, where both have it.

import assert from "node:assert/strict";
import node from "node:crypto";
import { test } from "node:test";
import { valueOf } from "./support/daemon.mjs";

const hex = (bytes) => new Uint8Array(bytes).toHex();
const bytes = (digits) => Uint8Array.fromHex(digits);
const text = (letters) => new TextEncoder().encode(letters);
const secret = (raw, algorithm, ...usages) => crypto.subtle.importKey("raw", raw, algorithm, false, usages);

function vector(name, expected, ...ways) {
  const helpers = Object.entries({ hex, bytes, text, secret }).map(([key, source]) => `const ${key} = ${source};`);
  test(name, async () => {
    for (const way of ways) {
      const code = `${helpers.join("")} const node = require("node:crypto"); return hex(await (${way})())`;
      assert.equal(await valueOf(code), expected, `${way}`);
    }
  });
}

vector(
  "SHA-256, FIPS 180-4",
  "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
  () => crypto.subtle.digest("SHA-256", text("abc")),
  () => node.createHash("sha256").update("a").update("bc").digest(),
);

vector(
  "SHA3-256, FIPS 202",
  "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532",
  () => crypto.subtle.digest("SHA3-256", text("abc")),
  () => node.hash("sha3-256", "abc", "buffer"),
);

vector(
  "HMAC-SHA-256, RFC 4231 case 2",
  "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
  async () => {
    const key = await secret(text("Jefe"), { name: "HMAC", hash: "SHA-256" }, "sign");
    return crypto.subtle.sign("HMAC", key, text("what do ya want for nothing?"));
  },
  () => node.createHmac("sha256", "Jefe").update("what do ya want for nothing?").digest(),
);

vector(
  "HKDF, RFC 5869 case 1",
  "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865",
  async () => {
    const [salt, info] = [bytes("000102030405060708090a0b0c"), bytes("f0f1f2f3f4f5f6f7f8f9")];
    const key = await secret(bytes("0b".repeat(22)), "HKDF", "deriveBits");
    return crypto.subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt, info }, key, 336);
  },
  () =>
    node.hkdfSync(
      "sha256",
      bytes("0b".repeat(22)),
      bytes("000102030405060708090a0b0c"),
      bytes("f0f1f2f3f4f5f6f7f8f9"),
      42,
    ),
);

vector(
  "PBKDF2, RFC 6070",
  "4b007901b765489abead49d926f721d065a429c1",
  async () => {
    const key = await secret(text("password"), "PBKDF2", "deriveBits");
    return crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-1", salt: text("salt"), iterations: 4096 }, key, 160);
  },
  () => node.pbkdf2Sync("password", "salt", 4096, 20, "sha1"),
);

vector("scrypt, RFC 7914", "fdbabe1c9d3472007856e7190d01e9fe7c6ad7cbc8237830e77376634b373162", () =>
  node.scryptSync("password", "NaCl", 32, { N: 1024, r: 8, p: 16 }),
);

vector("Argon2id, RFC 9106", "0d640df58d78766c08c037a34a8b53c9d01ef0452d75b65eb52520e96b01e659", () => {
  const [message, nonce, key, associatedData] = [32, 16, 8, 12].map((size, at) => Buffer.alloc(size, at + 1));
  const costs = { parallelism: 4, tagLength: 32, memory: 32, passes: 3 };
  return node.argon2Sync("argon2id", { message, nonce, secret: key, associatedData, ...costs });
});

vector(
  "AES-CBC, SP 800-38A F.2.1",
  "7649abac8119b246cee98e9b12e9197d",
  async () => {
    const key = await secret(bytes("2b7e151628aed2a6abf7158809cf4f3c"), "AES-CBC", "encrypt");
    const algorithm = { name: "AES-CBC", iv: bytes("000102030405060708090a0b0c0d0e0f") };
    return (await crypto.subtle.encrypt(algorithm, key, bytes("6bc1bee22e409f96e93d7e117393172a"))).slice(0, 16);
  },
  () =>
    node
      .createCipheriv(
        "aes-128-cbc",
        bytes("2b7e151628aed2a6abf7158809cf4f3c"),
        bytes("000102030405060708090a0b0c0d0e0f"),
      )
      .update("6bc1bee22e409f96e93d7e117393172a", "hex"),
);

vector("AES-CTR, SP 800-38A F.5.1", "874d6191b620e3261bef6864990db6ce", async () => {
  const key = await secret(bytes("2b7e151628aed2a6abf7158809cf4f3c"), "AES-CTR", "encrypt");
  const algorithm = { name: "AES-CTR", counter: bytes("f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"), length: 64 };
  return crypto.subtle.encrypt(algorithm, key, bytes("6bc1bee22e409f96e93d7e117393172a"));
});

vector(
  "AES-GCM, case 2 of its specification",
  "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf",
  async () => {
    const key = await secret(new Uint8Array(16), "AES-GCM", "encrypt");
    return crypto.subtle.encrypt({ name: "AES-GCM", iv: new Uint8Array(12) }, key, new Uint8Array(16));
  },
  () => {
    const cipher = node.createCipheriv("aes-128-gcm", Buffer.alloc(16), Buffer.alloc(12));
    return Buffer.concat([cipher.update(Buffer.alloc(16)), cipher.final(), cipher.getAuthTag()]);
  },
);

vector("AES-KW, RFC 3394 4.1", "1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5", async () => {
  const key = await crypto.subtle.importKey("raw", bytes("00112233445566778899aabbccddeeff"), "AES-GCM", true, [
    "encrypt",
  ]);
  return crypto.subtle.wrapKey(
    "raw",
    key,
    await secret(bytes("000102030405060708090a0b0c0d0e0f"), "AES-KW", "wrapKey"),
    "AES-KW",
  );
});

vector(
  "Ed25519, RFC 8032 test 1",
  "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155" +
    "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
  async () => {
    const der = bytes(
      "302e020100300506032b6570042204209d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
    );
    return crypto.subtle.sign(
      "Ed25519",
      await crypto.subtle.importKey("pkcs8", der, "Ed25519", false, ["sign"]),
      text(""),
    );
  },
  () => {
    const [d, x] = ["nWGxne_9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A", "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"];
    return node.sign(null, text(""), { format: "jwk", key: { kty: "OKP", crv: "Ed25519", d, x } });
  },
);

vector("X25519, RFC 7748 6.1", "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742", async () => {
  const der = bytes("302e020100300506032b656e0422042077076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
  const own = await crypto.subtle.importKey("pkcs8", der, "X25519", false, ["deriveBits"]);
  const peer = await secret(bytes("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"), "X25519");
  return crypto.subtle.deriveBits({ name: "X25519", public: peer }, own);
});

vector("ECDSA on P-256, RFC 6979 A.2.5: only its own message passes", "0100", async () => {
  const x = "60fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb6";
  const y = "7903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d4462299";
  const r = "efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716";
  const s = "f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8";
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const key = await secret(bytes(`04${x}${y}`), algorithm, "verify");
  return Promise.all(
    ["sample", "simple"].map((word) => crypto.subtle.verify(algorithm, key, bytes(r + s), text(word))),
  );
});
