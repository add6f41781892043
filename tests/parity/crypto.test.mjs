import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, sameAsNode, thrownKind } from "./support/compare.mjs";
import { execute, valueOf } from "./support/daemon.mjs";
import { KEYS } from "./support/keys.mjs";

sameAsNode("every hash gives what Node's does", () => {
  const crypto = require("crypto");
  const names = ["md5", "sm3", "shake128", "shake256", "RSA-SHA1", "sha512-256", "blake2b512", "md5-sha1"];
  return names.map((name) => [
    crypto.getHashes().includes(name),
    crypto.hash(name, "é", { outputLength: name.startsWith("shake") ? 70 : undefined }),
  ]);
});

sameAsNode("ciphers encrypt in pieces, decrypt, and notice a changed byte", () => {
  const crypto = require("crypto");
  const modes = ["cbc", "ecb", "ctr", "cfb", "cfb8", "ofb", "gcm", "ocb"].map((mode) => `aes-256-${mode}`);
  return [...modes, "aes128", "des-ede3-cbc", "chacha20", "chacha20-poly1305", "camellia-192-cbc"].map((name) => {
    const info = crypto.getCipherInfo(name);
    const hasTag = /gcm|ocb|poly/.test(name);
    const setup = [
      name,
      Buffer.alloc(info.keyLength, "key"),
      info.ivLength ? Buffer.alloc(info.ivLength, "iv") : null,
      { authTagLength: hasTag ? 12 : undefined },
    ];
    const cipher = crypto.createCipheriv(...setup);
    if (hasTag) cipher.setAAD(Buffer.from("header"));
    const pieces = ["é", "€".repeat(9), "", "😀!"].map((piece) => cipher.update(piece, "utf8", "base64"));
    const sealed = Buffer.from(pieces.join("") + cipher.final("base64"), "base64");
    const open = () => {
      const decipher = crypto.createDecipheriv(...setup);
      if (hasTag) decipher.setAAD(Buffer.from("header")).setAuthTag(cipher.getAuthTag());
      return (
        [...sealed].map((byte) => decipher.update(Buffer.of(byte), undefined, "utf8")).join("") + decipher.final("utf8")
      );
    };
    const opened = open();
    sealed[sealed.length - 1] ^= 1;
    return [info, crypto.getCiphers().includes(name), pieces, sealed.toString("hex"), opened, attempt(open)];
  });
});

sameAsNode("CCM takes the message's length, and padding can be turned off", () => {
  const { createCipheriv, createDecipheriv } = require("crypto");
  const setup = ["aes-128-ccm", Buffer.alloc(16), Buffer.alloc(12), { authTagLength: 8 }];
  const cipher = createCipheriv(...setup).setAAD(Buffer.of(1), { plaintextLength: 2 });
  const sealed = Buffer.concat([cipher.update("hi"), cipher.final()]);
  const open = (tag) => {
    const decipher = createDecipheriv(...setup)
      .setAuthTag(tag)
      .setAAD(Buffer.of(1), { plaintextLength: 2 });
    return `${decipher.update(sealed)}${decipher.final()}`;
  };
  const unpadded = (size) => {
    const block = createCipheriv("aes-128-ecb", Buffer.alloc(16), null).setAutoPadding(false);
    return block.update(Buffer.alloc(size), undefined, "hex") + block.final("hex");
  };
  return [
    sealed.toString("hex"),
    open(cipher.getAuthTag()),
    attempt(() => open(Buffer.alloc(8))),
    unpadded(16),
    attempt(() => unpadded(3)),
  ];
});

sameAsNode(
  "key objects read and write PEM, DER and JWK",
  (keys) => {
    const { createPrivateKey, createPublicKey, createSecretKey } = require("crypto");
    const results = Object.values(keys).flatMap((pem) =>
      [createPrivateKey, createPublicKey].map((create) => {
        const key = create(pem);
        console.log(key.type, key.asymmetricKeyType, key.asymmetricKeyDetails);
        const forms = ["pem", "der"].flatMap((format) =>
          ["pkcs1", "pkcs8", "sec1", "spki"].map((type) => ({ format, type })),
        );
        return [...forms, { format: "jwk" }].map((form) => {
          const written = attempt(() => key.export(form));
          if (written.code) return written.code;
          return [
            form.format === "der" ? written.toString("base64") : written,
            create({ ...form, key: written }).equals(key),
          ];
        });
      }),
    );
    const key = createPrivateKey(keys.rsa);
    for (const form of [
      { format: "pem", type: "pkcs8" },
      { format: "pem", type: "pkcs1" },
      { format: "der", type: "pkcs8" },
    ]) {
      const locked = { ...form, key: key.export({ ...form, cipher: "aes-256-cbc", passphrase: "right" }) };
      results.push(createPrivateKey({ ...locked, passphrase: "right" }).equals(key));
      results.push(
        [undefined, "wrong"].map((passphrase) => thrownKind(() => createPrivateKey({ ...locked, passphrase })).name),
      );
    }
    const secret = structuredClone(createSecretKey("6162", "hex"));
    return [results, secret.symmetricKeySize, secret.export().toString(), secret.export({ format: "jwk" })];
  },
  { data: KEYS },
);

sameAsNode(
  "signatures are made and checked with every kind of key",
  (keys) => {
    const crypto = require("crypto");
    const pss = { padding: crypto.constants.RSA_PKCS1_PSS_PADDING };
    const message = Buffer.from("message");
    return [
      ["sha256", { key: keys.rsa }, true],
      ["RSA-SHA512", { key: keys.rsa, ...pss, saltLength: 0 }, true],
      ["sha256", { key: keys.rsa, ...pss }],
      ["sha384", { key: keys["P-384"] }],
      ["sha512", { key: keys["P-521"], dsaEncoding: "ieee-p1363" }],
      [null, { key: keys.ed25519 }, true],
      [null, { key: keys.ed448 }, true],
    ].map(([hash, options, isFixed]) => {
      const signature = crypto.sign(hash, message, options);
      const open = { ...options, key: crypto.createPublicKey(options.key) };
      return [
        isFixed && signature.toString("base64"),
        [message, Buffer.of()].map((data) => crypto.verify(hash, data, open, signature)),
        hash &&
          crypto
            .createVerify(hash)
            .update(message)
            .verify(open, crypto.createSign(hash).update("message").sign(options, "hex"), "hex"),
      ];
    });
  },
  { data: KEYS },
);

sameAsNode(
  "RSA encrypts, and curves agree on a secret",
  (keys) => {
    const crypto = require("crypto");
    const oaep = { key: keys.rsa, oaepHash: "sha256", oaepLabel: Buffer.of(1) };
    const [own, peer] = [1, 2].map((fill) => {
      const side = crypto.createECDH("secp256k1");
      side.setPrivateKey(Buffer.alloc(32, fill));
      return side;
    });
    const signed = crypto.privateEncrypt(keys.rsa, Buffer.from("signed"));
    return [
      [keys.rsa, oaep].map((key) => `${crypto.privateDecrypt(key, crypto.publicEncrypt(key, Buffer.from("hi")))}`),
      thrownKind(() => crypto.privateDecrypt(keys.rsa, crypto.publicEncrypt(oaep, Buffer.of(1)))),
      [signed.toString("hex"), `${crypto.publicDecrypt(keys.rsa, signed)}`],
      [own.computeSecret(peer.getPublicKey("hex", "compressed"), "hex", "hex"), own.getPrivateKey("hex")],
      ["x25519", "P-256"].map((name) =>
        crypto
          .diffieHellman({
            privateKey: crypto.createPrivateKey(keys[name]),
            publicKey: crypto.createPublicKey(keys[name]),
          })
          .toString("hex"),
      ),
    ];
  },
  { data: KEYS },
);

sameAsNode("keys are generated, at once or for a callback, and pass to and from crypto.subtle", async () => {
  const crypto = require("crypto");
  const { promisify } = require("util");
  const encodings = {
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  };
  for (const [type, options] of [
    ["rsa", { modulusLength: 1024, publicExponent: 3 }],
    ["rsa-pss", { modulusLength: 1024, hashAlgorithm: "sha256" }],
    ["ec", { namedCurve: "secp256k1" }],
    ["ed25519"],
    ["ml-dsa-44"],
  ]) {
    const { publicKey, privateKey } = await promisify(crypto.generateKeyPair)(type, { ...options, ...encodings });
    const signature = await promisify(crypto.sign)(options ? "sha256" : null, Buffer.of(1), privateKey);
    console.log(
      crypto.createPublicKey(publicKey).asymmetricKeyDetails,
      crypto.verify(options ? "sha256" : null, Buffer.of(1), publicKey, signature),
    );
  }
  const key = await promisify(crypto.generateKey)("aes", { length: 192 });
  const converted = key.toCryptoKey("AES-GCM", true, ["encrypt"]);
  return [converted.algorithm, crypto.KeyObject.from(converted).equals(key)];
});

sameAsNode(
  "node:crypto refuses with Node's codes",
  (keys) => {
    const crypto = require("crypto");
    const [key, iv] = [Buffer.alloc(32), Buffer.alloc(16)];
    const gcm = () => crypto.createDecipheriv("aes-256-gcm", key, iv);
    return [
      () => crypto.createHmac("nothing", "key"),
      () => crypto.createHmac("sha256"),
      () => crypto.createHmac("sha256", crypto.createPrivateKey(keys.rsa)),
      () => crypto.createHash("sha256", { outputLength: 3 }),
      () => crypto.createCipheriv("nothing", key, iv),
      () => crypto.createCipheriv("aes-128-cbc", key, iv),
      () => crypto.createCipheriv("aes-256-cbc", key, key),
      () => crypto.createCipheriv("aes-256-cbc", key),
      () => crypto.createCipheriv("aes-256-cbc", 1, iv),
      () => crypto.createCipheriv("aes-256-gcm", key, iv).getAuthTag(),
      () => crypto.createCipheriv("aes-256-gcm", key, iv, { authTagLength: 5 }),
      () => gcm().final(),
      () => gcm().setAuthTag(Buffer.alloc(4)),
      () => crypto.createPrivateKey("no key"),
      () => crypto.createPublicKey("no key"),
      () => crypto.createPrivateKey(crypto.createPublicKey(keys.rsa).export({ type: "spki", format: "pem" })),
      () => crypto.createPublicKey({ key: { kty: "EC", crv: "P-256", x: "AA", y: "AA" }, format: "jwk" }),
      () => crypto.sign("sha256", key, crypto.createPublicKey(keys.rsa)),
      () => crypto.sign("nothing", key, keys.rsa),
      () => crypto.createSign("sha256").sign(keys.ed25519),
      () => crypto.createSign("sha256").sign(),
      () => crypto.publicEncrypt(keys.rsa, Buffer.alloc(300)),
      () => crypto.generateKeyPairSync("ec", { namedCurve: "nothing" }),
      () => crypto.generateKeyPairSync("nothing"),
      () => crypto.generateKeyPairSync("rsa", { modulusLength: 8 }),
      () => crypto.createECDH("prime256v1").setPrivateKey(key),
      () => crypto.scryptSync("a", "b", 8, { N: 3 }),
      () => crypto.scryptSync("a", "b", 8, { N: 2 ** 20 }),
      () => crypto.pbkdf2Sync("a", "b", 0, 8, "sha1"),
      () => crypto.pbkdf2("a", "b", 1, 8, "sha1"),
      () => crypto.hkdfSync("sha1", "a", "b", "c", 6000),
    ].map((action, at) => [at, thrownKind(action)]);
  },
  { data: KEYS },
);

sameAsNode("keys are deeply equal when their bytes are", async () => {
  const { isDeepStrictEqual } = require("util");
  const objects = ["a", "a", "b"].map((text) => require("crypto").createSecretKey(text));
  const keys = objects.map((key) => key.toCryptoKey({ name: "HMAC", hash: "SHA-1" }, true, ["sign"]));
  return [objects, keys].map(([first, ...others]) => others.map((other) => isDeepStrictEqual(first, other)));
});

sameAsNode("an Ed25519 key of small order, for which anyone can sign, verifies nothing", async () => {
  const neutral = Buffer.from("01".padEnd(64, "0"), "hex");
  const forgery = Buffer.concat([neutral, Buffer.alloc(32)]);
  const key = await crypto.subtle.importKey("raw", neutral, "Ed25519", true, ["verify"]);
  const { KeyObject, verify } = require("crypto");
  return [
    await crypto.subtle.verify("Ed25519", key, forgery, neutral),
    verify(null, neutral, KeyObject.from(key), forgery),
  ];
});

sameAsNode("randomBytes drops a fraction, and the lists of algorithms are Node's", () => {
  const { getHashes, randomBytes } = require("crypto");
  const sizes = [4.5, -1, NaN, "1"].map((size) => attempt(() => randomBytes(size).length));
  return [sizes.map((size) => size.code ?? size), getHashes(), require("crypto").getCiphers()];
});

test("libcrypto draws different numbers in every job", async () => {
  const draw = (key) => {
    const { generateKeyPairSync, publicEncrypt } = require("crypto");
    const keys = [["ed25519"], ["ec", { namedCurve: "P-256" }]].map((type) => generateKeyPairSync(...type).privateKey);
    return [...keys.map((each) => each.export({ format: "jwk" }).d), publicEncrypt(key, Buffer.of(1)).toString("hex")];
  };
  const draws = [];
  for (let count = 0; count < 6; count++) draws.push(...(await valueOf(draw, { data: KEYS.rsa })));
  assert.equal(new Set(draws).size, 18);
});

test("libcrypto's memory counts towards the job's", async () => {
  const stretch = (N) => require("crypto").scryptSync("a", "b", 8, { N, maxmem: 2 ** 30 }).length;
  // 16 MB, and then 32 MB, which the headroom alone would let through.
  assert.equal(await valueOf(stretch, { data: 2 ** 14, limits: { memoryMb: 24 } }), 8);
  assert.equal((await execute(stretch, { data: 2 ** 15, limits: { memoryMb: 24 } })).error?.code, "MEMORY");
});

test("ciphers and hashes that a script drops are freed, and those that it keeps end as MEMORY", async () => {
  const open = (keeps) => {
    const { createCipheriv } = require("crypto");
    const [key, kept] = [Buffer.alloc(16), []];
    for (let count = 0; count < 100_000; count++) kept[keeps ? count : 0] = createCipheriv("aes-128-gcm", key, key);
    return kept.length;
  };
  assert.equal(await valueOf(open, { data: false, limits: { memoryMb: 32 } }), 1);
  assert.equal((await execute(open, { data: true, limits: { memoryMb: 32 } })).error?.code, "MEMORY");
});

test("a long call into libcrypto ends on time", async () => {
  const { error } = await execute(`require("crypto").pbkdf2Sync("a", "b", 2e9, 64, "sha512")`, {
    limits: { timeoutMs: 200 },
  });
  assert.equal(error.code, "TIMEOUT");
});

test("no getter of a script's runs while libcrypto's parameters are read", async () => {
  const plant = (pem) => {
    const crypto = require("crypto");
    const key = crypto.createPublicKey(pem).export({ format: "jwk" });
    const { fromEntries } = Object;
    let calls = 0;
    Object.fromEntries = (pairs) =>
      Object.defineProperty(fromEntries(pairs), "x", { enumerable: true, get: () => calls++ });
    return [crypto.createPublicKey({ key, format: "jwk" }).type, calls];
  };
  assert.deepEqual(await valueOf(plant, { data: KEYS.rsa }), ["public", 0]);
});
