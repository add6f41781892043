import { checkPermit, defineAttributes, defineInterface, PERMIT } from "./webidl.js";

/** Nothing here is about the host. */
export class Navigator {
  #facts = {
    hardwareConcurrency: 1,
    platform: "Linux x86_64",
    userAgent: "sandboxd",
    get language() {
      return new Intl.Collator().resolvedOptions().locale;
    },
    get languages() {
      return Object.freeze([this.language]);
    },
  };

  static {
    const names = ["hardwareConcurrency", "language", "languages", "platform", "userAgent"];
    defineAttributes(this, names, (navigator) => navigator.#facts);
  }

  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    checkPermit(permit);
  }
}

defineInterface(Navigator, "Navigator");

export const navigator = new Navigator(PERMIT);
