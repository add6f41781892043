/** What worker/builtins/ adds to `host`. Each function throws for an argument of another type. */
interface Builtins {
  /** The exports of a bundle that build.mjs lists, which is run on the first call. globals/bundles.js sets this. */
  load(bundle: string): any;
  /** A lazy global, whatever a script has put in its place. globals/index.js sets this. */
  loadGlobal(name: string): any;
  compileBundle(bundle: string): (natives: typeof host) => unknown;
  /** Also compiles each function in it, which V8 would leave until its first call. */
  compileWholeBundle(bundle: string): (natives: typeof host) => unknown;
  /** The script's `require`. runtime/imports.js sets this. */
  require(name: string): any;
  /** Without `node:`. modules/index.js sets this. */
  builtinModules: string[];
  /** Queues `onOverrun` if the microtasks are still queueing others after that many rounds. */
  watchMicrotasks(rounds: number, onOverrun: () => void): void;
  /** The globals as V8 made them. */
  intrinsics: typeof globalThis;
  /** Defines a writable, configurable data property whose value is computed when it is first read. */
  defineLazily(target: object, name: string, compute: () => unknown): void;

  decodeLatin1(bytes: ArrayBufferView): string;
  /** What is not UTF-8 becomes U+FFFD. */
  decodeUtf8(bytes: ArrayBufferView): string;
  isUtf8(bytes: ArrayBufferView): boolean;
  utf8Length(text: string): number;
  /** Writes the low byte of each code unit that fits, and gives their number. */
  writeLatin1(text: string, target: ArrayBufferView): number;
  /** Writes the whole characters that fit, and gives the number of bytes. */
  writeUtf8(text: string, target: ArrayBufferView): number;

  /** `copyInstance` is asked about each instance of a class. Where it gives no object, V8 makes the copy. */
  clone<T>(makeError: (message: string) => Error, value: T, copyInstance?: (instance: object) => unknown): T;

  /** These change the defaults of `Date` and `Intl`. Only globals/region.js calls them. */
  setLocale(tag: string): void;
  setTimeZone(name: string): void;

  constructorName(value: object): string;
  /** Own keys other than indices. */
  namedKeys(value: object, onlyEnumerable: boolean): PropertyKey[];
  /** What a weak collection or a collection's iterator holds, without advancing it. */
  previewEntries(value: object): [entries: unknown[], arePairs: boolean];
  /** `state` is 0 while pending, 1 if fulfilled and 2 if rejected. */
  promiseDetails(promise: Promise<unknown>): [state: number, result: unknown];
  proxyDetails(value: unknown): [target: object | null, handler: object | null] | undefined;
  /** Tests such as `isMap`, which go by what a value is and not by its prototype. */
  types: Record<string, (value: unknown) => boolean>;
}

// Packages that come without types.
declare module "tr46";
declare module "whatwg-url/webidl2js-wrapper.js";
