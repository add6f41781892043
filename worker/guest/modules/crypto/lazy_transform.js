// Hashes and ciphers are streams, but are seldom used as such. So `stream` is loaded only once something asks one for
// a member that it does not have itself.

/** @typedef {(error?: unknown, output?: unknown) => void} Done */

export class LazyTransform {
  #options;

  static {
    const { prototype } = this;
    const inherit = () => {
      const { Transform } = host.load("node:stream");
      Object.setPrototypeOf(prototype, Transform.prototype);
      return Transform;
    };
    /** @type {ProxyHandler<object>} */
    const traps = {
      get: (_, key, receiver) => Reflect.get(inherit().prototype, key, receiver),
      getPrototypeOf: () => inherit().prototype,
      has: (_, key) => key in inherit().prototype,
    };
    for (const name of ["_readableState", "_writableState"]) {
      Object.defineProperty(prototype, name, {
        /** @this {any} */
        get() {
          Reflect.apply(inherit(), this, [this.#options]);
          this._writableState.decodeStrings = false;
          return this[name];
        },
        set(value) {
          Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
        },
      });
    }
    Object.setPrototypeOf(prototype, new Proxy({}, traps));
  }

  /** @param {object} [options] */
  constructor(options) {
    this.#options = options;
  }
}
