// Makes CPython's recursion checks work in WebAssembly.
//
// CPython raises RecursionError, or puts off freeing an object, when C's stack is nearly full. Here that stack lies in
// Wasm's memory and holds only variables whose address is taken, while calls nest on V8's stack, whose overflow Python
// cannot survive. `_Py_Dealloc` takes no room at all on the first, so freeing a long linked list would fill the second.
// Each function that checks the stack is therefore made to move the stack pointer by a minimum.

const CODE_SECTION = 10;
const LEAST_FRAME_BYTES = 112;
/** `i32.load offset=712`, which reads `c_stack_soft_limit` of a thread's state. */
const READS_LIMIT = Buffer.from("2802c805", "hex");
/** `global.get` and `global.set` of the stack pointer. */
const [GET, SET] = ["239802", "249802"];
/** In hexadecimal: the frame's size, if it has one, and the local that points to it. */
const PROLOGUE = new RegExp(
  `^(?:..){1,36}?${GET}(?:41((?:[89a-f].)*[0-7].)6b)?2[12]([0-7].)(?:(?:21..20..)?(${SET}))?`,
);

/** @type {(bytes: Buffer, at: number) => [value: number, end: number]} LEB128 */
function readNumber(bytes, at) {
  if (bytes[at] < 0x80) return [bytes[at], at + 1];
  const [rest, end] = readNumber(bytes, at + 1);
  return [(bytes[at] & 0x7f) + rest * 0x80, end];
}

/** @type {(value: number) => number[]} LEB128, which reads the same signed or not */
const numberBytes = (value) => (value < 0x40 ? [value] : [(value & 0x7f) | 0x80, ...numberBytes(value >> 7)]);

/** @param {Buffer[]} parts */
function withSize(...parts) {
  const content = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(numberBytes(content.length)), content]);
}

/**
 * Only the pointer that callees see moves. The function finds its own frame, and restores the pointer, by its local.
 * @param {Buffer} body
 */
function withLargerFrame(body) {
  const [prologue, size = "00", local, sets] =
    (body.includes(READS_LIMIT) && PROLOGUE.exec(body.toString("hex", 0, 56))) || [];
  if (!prologue) return body;
  const missing = LEAST_FRAME_BYTES - readNumber(Buffer.from(size, "hex"), 0)[0];
  const restores = sets || body.includes(`20${local}${SET}`, "hex");
  if (missing <= 0 || !restores) return body;
  // local.get, i32.const, i32.sub, global.set
  const move = Buffer.from(`20${local}41${Buffer.from(numberBytes(missing)).toString("hex")}6b${SET}`, "hex");
  return Buffer.concat([body.subarray(0, prologue.length / 2), move, body.subarray(prologue.length / 2)]);
}

/** @param {Buffer} module Pyodide's */
export function withLargerFrames(module) {
  let start = 8;
  while (module[start] !== CODE_SECTION) start = readNumber(module, start + 1).reduce((size, at) => at + size);
  const [size, first] = readNumber(module, start + 1);
  const parts = [module.subarray(first, readNumber(module, first)[1])];
  let changed = 0;
  for (let at = first + parts[0].length; at < first + size;) {
    const [length, from] = readNumber(module, at);
    const body = withLargerFrame(module.subarray(from, (at = from + length)));
    changed += Number(body.length > length);
    parts.push(withSize(body));
  }
  if (changed === 0) throw new Error("Pyodide's recursion checks were not found");
  return Buffer.concat([module.subarray(0, start + 1), withSize(Buffer.concat(parts)), module.subarray(first + size)]);
}
