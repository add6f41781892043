// What pptxgenjs and JSZip look for, to tell that they are in Node.
export const process = {
  versions: { node: "0" },
  release: { name: "node" },
  /** @type {(callback: Function, ...values: unknown[]) => void} */
  nextTick: (callback, ...values) => queueMicrotask(() => callback(...values)),
};
