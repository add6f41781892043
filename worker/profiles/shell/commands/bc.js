// The calculator in bc: expressions, variables and `scale`. It has no functions of a script's own, and no loops.

import { command, readAll } from "./define.js";

/** @typedef {{ digits: bigint, scale: number }} Decimal `digits` divided by ten to the power of `scale` */

/** @type {(number: Decimal, scale: number) => bigint} cut off, and not rounded */
const digitsAt = ({ digits, scale: own }, scale) =>
  scale >= own ? digits * 10n ** BigInt(scale - own) : digits / 10n ** BigInt(own - scale);
/** @type {(number: Decimal, scale: number) => Decimal} */
const withScale = (number, scale) => ({ digits: digitsAt(number, scale), scale });
/** @type {(value: number | boolean) => Decimal} */
const whole = (value) => ({ digits: BigInt(value), scale: 0 });
/** @type {(a: Decimal, b: Decimal) => Decimal} */
const product = (a, b) => ({ digits: a.digits * b.digits, scale: a.scale + b.scale });

/** @type {(a: Decimal, b: Decimal, sign?: bigint) => Decimal} */
function sum(a, b, sign = 1n) {
  const scale = Math.max(a.scale, b.scale);
  return { digits: digitsAt(a, scale) + sign * digitsAt(b, scale), scale };
}

/** @type {(a: Decimal, b: Decimal, scale: number) => Decimal} */
function quotient(a, b, scale) {
  if (b.digits === 0n) throw new Error("divide by zero");
  return { digits: digitsAt(a, scale + b.scale) / b.digits, scale };
}

/** @type {(a: Decimal, b: Decimal, scale: number) => Decimal} */
function power(a, b, scale) {
  const exponent = digitsAt(b, 0);
  const size = exponent < 0n ? -exponent : exponent;
  const exact = { digits: a.digits ** size, scale: a.scale * Number(size) };
  return exponent < 0n
    ? quotient(whole(1), exact, scale)
    : withScale(exact, Math.min(exact.scale, Math.max(scale, a.scale)));
}

/** @type {(number: Decimal, least: number) => Decimal} */
function squareRoot(number, least) {
  if (number.digits < 0n) throw new Error("square root of a negative number");
  const scale = Math.max(least, number.scale);
  const square = digitsAt(number, 2 * scale);
  let root = square;
  while (root * root > square) root = (root + square / root) / 2n;
  return { digits: root, scale };
}

/** @type {(holds: (difference: bigint) => boolean) => (a: Decimal, b: Decimal) => Decimal} */
const comparison = (holds) => (a, b) => whole(holds(sum(a, b, -1n).digits));

/** @type {Record<string, ((a: Decimal, b: Decimal, scale: number) => Decimal) | undefined>[]} the loosest first */
const LEVELS = [
  { "||": (a, b) => whole(a.digits !== 0n || b.digits !== 0n) },
  { "&&": (a, b) => whole(a.digits !== 0n && b.digits !== 0n) },
  {
    "<": comparison((d) => d < 0n),
    "<=": comparison((d) => d <= 0n),
    ">": comparison((d) => d > 0n),
    ">=": comparison((d) => d >= 0n),
    "==": comparison((d) => d === 0n),
    "!=": comparison((d) => d !== 0n),
  },
  { "+": (a, b) => sum(a, b), "-": (a, b) => sum(a, b, -1n) },
  {
    "*": (a, b, scale) => withScale(product(a, b), Math.min(a.scale + b.scale, Math.max(scale, a.scale, b.scale))),
    "/": quotient,
    "%": (a, b, scale) => sum(a, product(quotient(a, b, scale), b), -1n),
  },
  { "^": power },
];

/** @type {(tokens: string[], variables: Map<string, Decimal>) => Decimal} takes an expression off `tokens` */
function evaluate(tokens, variables) {
  const scale = Number(variables.get("scale")?.digits);
  /** @returns {Decimal} */
  function operand() {
    const token = tokens.shift() ?? "";
    if (token === "-") return product(whole(-1), operand());
    if (token === "sqrt") return squareRoot(operand(), scale);
    if (/^\.?\d/.test(token))
      return { digits: BigInt(token.replace(".", "")), scale: token.split(".")[1]?.length ?? 0 };
    if (/^[a-z]/.test(token)) {
      if (tokens[0] === "(") throw new Error(`${token}() is not supported. Use awk or Python`);
      return variables.get(token) ?? whole(0);
    }
    const inner = token === "(" && expression(0);
    if (!inner || tokens.shift() !== ")") throw new Error("syntax error");
    return inner;
  }
  /** @type {(level: number) => Decimal} */
  function expression(level) {
    if (level === LEVELS.length) return operand();
    let value = expression(level + 1);
    while (Object.hasOwn(LEVELS[level], tokens[0])) {
      const operator = tokens.shift() ?? "";
      value = LEVELS[level][operator]?.(value, expression(operator === "^" ? level : level + 1), scale) ?? value;
    }
    return value;
  }
  const value = expression(0);
  if (tokens.length > 0) throw new Error("syntax error");
  return value;
}

/** @type {(number: Decimal) => string} */
function print({ digits, scale }) {
  const text = `${digits < 0n ? -digits : digits}`.padStart(scale, "0");
  const plain = scale > 0 && digits !== 0n ? `${text.slice(0, -scale)}.${text.slice(-scale)}` : `${BigInt(text)}`;
  return `${digits < 0n ? "-" : ""}${plain}\n`;
}

export const bc = command("bc", "l,mathlib q,quiet", async ({ flags, operands }, context) => {
  const variables = new Map([["scale", whole(flags.mathlib ? 20 : 0)]]);
  const program = (await readAll(context, operands)).map(({ content }) => content).join("\n");
  let output = "";
  for (const statement of program.replace(/#.*/g, "").split(/[;\n]/)) {
    const tokens = [...(statement.match(/\d+\.?\d*|\.\d+|[a-z]\w*|[<>=!]=|&&|\|\||\S/g) ?? [])];
    if (tokens[0] === "quit") break;
    if (/^[io]base$/.test(tokens[0])) throw new Error("only base 10 is supported. Use printf, or $((16#ff))");
    if (tokens[1] === "=") variables.set(tokens[0], evaluate(tokens.slice(2), variables));
    else if (tokens.length > 0) output += print(evaluate(tokens, variables));
  }
  return output;
});
