const { stringify } = JSON;

/** As in ipc/frames.h. */
export const Fault = { syntax: 0, runtime: 1, memory: 2, outputTooLarge: 3 };

const LONGEST_MESSAGE = 8192;

// V8's words for memory that it could not get. They count only where memory really was refused.
const REFUSAL = /allocation failed|could not allocate memory|Unable to grow instance memory|out of memory|Icu error/i;

/**
 * @param {number} fault
 * @param {unknown} thrown
 * @param {Position} [position]
 */
export function failWith(fault, thrown, position = host.locate(thrown)) {
  const isError = thrown instanceof Error;
  const message = String(isError ? thrown.message : thrown).slice(0, LONGEST_MESSAGE);
  const name = isError ? String(thrown.name) : undefined;
  host.fail(fault, stringify({ name, message, line: position?.[0], column: position?.[1] }));
}

/** @param {unknown} thrown */
export function failWithThrown(thrown) {
  const isRefusal = host.wasRefusedMemory() && thrown instanceof Error && REFUSAL.test(thrown.message);
  failWith(isRefusal ? Fault.memory : Fault.runtime, thrown);
}
