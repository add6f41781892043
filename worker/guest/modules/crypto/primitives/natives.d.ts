type HashHandle = { readonly hash: unique symbol };
type HmacHandle = { readonly hmac: unique symbol };
type CipherHandle = { readonly cipher: unique symbol };
type KeyHandle = { readonly key: unique symbol };
type Bytes = Uint8Array<ArrayBuffer>;

/** libcrypto's OSSL_PARAMs, by its names. */
type OsslParameters = Record<string, number | bigint | string | Uint8Array | undefined>;

/**
 * What worker/bindings/crypto/ adds to `host`. A failure throws libcrypto's error, with Node's `code`. A handle's
 * memory counts towards the job's until it is finished or collected. Lists are names with a space after each.
 */
interface Builtins {
  crypto: {
    listDigests(): string;
    describeDigest(name: string): [name: string, size: number, isExtendable: boolean] | undefined;
    openHash(name: string): HashHandle;
    copyHash(hash: HashHandle): HashHandle;
    updateHash(hash: HashHandle, input: Uint8Array): void;
    finishHash(hash: HashHandle, output: Uint8Array): void;
    openHmac(parameters: OsslParameters, key: Uint8Array): HmacHandle;
    updateHmac(hmac: HmacHandle, input: Uint8Array): void;
    finishHmac(hmac: HmacHandle, output: Uint8Array): void;
    deriveBytes(algorithm: string, parameters: OsslParameters, output: Uint8Array): void;
    /** In constant time. */
    areEqual(first: Uint8Array, second: Uint8Array): boolean;

    listCiphers(): string;
    describeCipher(
      name: string,
    ):
      | [name: string, nid: number, mode: number, key: number, iv: number, block: number, isAuthenticated: boolean]
      | undefined;
    openCipher(name: string, encrypts: boolean, key: Uint8Array, iv: Uint8Array, tagLength?: number): CipherHandle;
    setCipherParameters(cipher: CipherHandle, parameters: OsslParameters): void;
    /** CCM must be told the message's length first. */
    addAssociatedData(cipher: CipherHandle, data: Uint8Array, messageLength?: number): void;
    /** Gives how much it wrote. For a block cipher, `output` must be 32 bytes longer than `input`. */
    updateCipher(cipher: CipherHandle, input: Uint8Array, output: Uint8Array): number;
    /** The last of the output, and then the tag. */
    finishCipher(cipher: CipherHandle, tagLength?: number): Bytes;

    listCurves(): string;
    /** The point that `input` encodes, or that belongs to it as a private number. */
    curvePoint(curve: string, input: Uint8Array, isPrivate: boolean, isCompressed: boolean): Bytes;
    generateKey(type: string, parameters: OsslParameters): KeyHandle;
    assembleKey(type: string, parts: OsslParameters, isPrivate: boolean): KeyHandle;
    /** Numbers come as BigInts. */
    keyParts(key: KeyHandle, isPrivate: boolean): Record<string, any>;
    keyType(key: KeyHandle): string;
    keyBits(key: KeyHandle): number;
    isValidKey(key: KeyHandle, isPrivate: boolean): boolean;
    areSameKeys(first: KeyHandle, second: KeyHandle): boolean;
    /** `kind` is one of those in read_key, in key_formats.cc. */
    decodeKey(input: Uint8Array, kind: string, passphrase?: Uint8Array): KeyHandle;
    encodeKey(
      key: KeyHandle,
      isPrivate: boolean,
      format: string,
      structure: string,
      cipher?: string,
      passphrase?: Uint8Array,
    ): Bytes;

    signDigest(key: KeyHandle, parameters: OsslParameters, digest: Uint8Array): Bytes;
    verifyDigest(key: KeyHandle, parameters: OsslParameters, digest: Uint8Array, signature: Uint8Array): boolean;
    signMessage(key: KeyHandle, parameters: OsslParameters, message: Uint8Array): Bytes;
    verifyMessage(key: KeyHandle, parameters: OsslParameters, message: Uint8Array, signature: Uint8Array): boolean;
    encryptWithKey(key: KeyHandle, parameters: OsslParameters, input: Uint8Array): Bytes;
    decryptWithKey(key: KeyHandle, parameters: OsslParameters, input: Uint8Array): Bytes;
    recoverSigned(key: KeyHandle, parameters: OsslParameters, input: Uint8Array): Bytes;
    agreeOnSecret(key: KeyHandle, parameters: OsslParameters, peer: KeyHandle): Bytes;
  };
}
