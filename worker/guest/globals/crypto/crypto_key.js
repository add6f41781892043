import { checkPermit, defineInterface, isObject, onClone, PERMIT } from "../webidl.js";

/**
 * @typedef {object} KeyState
 * @property {any} key a Key of modules/crypto/primitives/keys.js
 * @property {Record<string, any>} algorithm
 * @property {boolean} extractable
 * @property {string[]} usages
 */

/** @type {(value: unknown) => KeyState | undefined} */
export let cryptoKeyState;

export class CryptoKey {
  #state;
  // A script gets copies, which it may change to no effect.
  /** @type {object | undefined} */
  #algorithm;
  /** @type {string[] | undefined} */
  #usages;

  static {
    cryptoKeyState = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }

  /** @param {[permit: symbol, state: KeyState]} values */
  constructor(...values) {
    checkPermit(values[0]);
    this.#state = values[1];
  }

  get type() {
    return this.#state.key.type;
  }

  get extractable() {
    return this.#state.extractable;
  }

  get algorithm() {
    const { algorithm } = this.#state;
    const { hash, publicExponent } = algorithm;
    return (this.#algorithm ??= {
      ...algorithm,
      ...(hash && { hash: { ...hash } }),
      ...(publicExponent && { publicExponent: publicExponent.slice() }),
    });
  }

  get usages() {
    return (this.#usages ??= [...this.#state.usages]);
  }
}

/** @param {KeyState} state */
export const newCryptoKey = (state) => new CryptoKey(PERMIT, state);

defineInterface(CryptoKey, "CryptoKey", ["type", "extractable", "algorithm", "usages"]);
onClone(CryptoKey.prototype, (original) => newCryptoKey(/** @type {KeyState} */ (cryptoKeyState(original))));
