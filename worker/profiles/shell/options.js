// Reads a command's options. Node's parseArgs has no optional values, and refuses a value that starts with a dash.

export class UsageError extends Error {}

/**
 * @typedef {object} Options each is under the last of its names
 * @property {Record<string, boolean | undefined>} flags whether it was given
 * @property {Record<string, string | undefined>} values the last that it was given
 * @property {Record<string, string[] | undefined>} lists all that it was given
 * @property {string[]} operands
 * @property {number} dashes how many operands come before `--`, or -1
 */

/**
 * @param {string[]} words
 * @param {string} known such as "q,quiet m,message= porcelain?". `=` takes a value, and `?` may have one attached.
 * @returns {Options}
 */
export function readOptions(words, known) {
  const specs = known
    .split(/\s+/)
    .filter(Boolean)
    .map((spec) => ({ names: spec.replace(/[=?]$/, "").split(","), kind: spec.at(-1) }));
  /** @type {Options} */
  const options = { flags: {}, values: {}, lists: {}, operands: [], dashes: -1 };
  const rest = [...words];
  for (let word; (word = rest.shift()) !== undefined;) {
    if (word === "--" && options.dashes < 0) {
      options.dashes = options.operands.length;
    } else if (options.dashes >= 0 || !/^-./.test(word)) {
      options.operands.push(word);
    } else {
      const isLong = word.startsWith("--");
      const [, name, attached] = (isLong ? /^--([^=]*)(?:=(.*))?$/s : /^-(.)(.+)?$/s).exec(word) ?? [];
      const written = `${isLong ? "--" : "-"}${name}`;
      const spec = specs.find(({ names }) => names.includes(name) && isLong === name.length > 1);
      if (!spec) throw new UsageError(`the option ${written} is not supported`);
      const key = spec.names[spec.names.length - 1];
      options.flags[key] = true;
      if (spec.kind === "=" || spec.kind === "?") {
        const value = attached ?? (spec.kind === "=" ? rest.shift() : "");
        if (value === undefined) throw new UsageError(`the option ${written} needs a value`);
        (options.lists[key] ??= []).push((options.values[key] = value));
      } else if (attached !== undefined) {
        if (isLong) throw new UsageError(`the option ${written} takes no value`);
        rest.unshift(`-${attached}`);
      }
    }
  }
  return options;
}

/** @param {string} known as readOptions takes them */
export const listOptions = (known) =>
  known
    .match(/[\w-]+/g)
    ?.map((name) => (name.length > 1 ? `--${name}` : `-${name}`))
    .join(", ") ?? "no options";
