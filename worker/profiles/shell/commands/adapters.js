// just-bash's larger commands, with the options and the spellings of options that they lack.

import { resolve } from "node:path";
import { parse } from "just-bash";
import { UsageError } from "../options.js";
import { textOf } from "../text.js";
import {
  command,
  contentOf,
  joinLines,
  readAll,
  rewriting,
  runOriginal,
  runProgram,
  splitLines,
  statOf,
} from "./define.js";

/** @import { Options } from "../options.js" */

/** @type {(flags: Options["flags"], names: string) => string[]} those that were given */
const longFlags = (flags, names) =>
  names.split(/\s+/).flatMap((spec) => (flags[spec.slice(2)] ? `--${spec.slice(2)}` : []));

/**
 * For a command whose options end at its first operand, since later ones belong to what it runs.
 * @type {(takesValue: RegExp) => (words: string[]) => string[]}
 */
const endingOptions = (takesValue) => (words) => {
  const end = words.findIndex((word, at) => !word.startsWith("-") && !takesValue.test(words[at - 1] ?? ""));
  return end < 0 || words[end - 1] === "--" ? words : words.toSpliced(end, 0, "--");
};

const GREP_FLAGS = `i,ignore-case n,line-number v,invert-match c,count l,files-with-matches L,files-without-match
  r,recursive w,word-regexp x,line-regexp E,extended-regexp P,perl-regexp F,fixed-strings o,only-matching
  h,no-filename q,quiet`;

const grep = command(
  "grep",
  // just-bash reads every file as text, and there is no terminal to colour for.
  `${GREP_FLAGS} R e,regexp= f,file= m,max-count= A,after-context= B,before-context= C,context= include= exclude=
   exclude-dir= H,with-filename s,no-messages Z,null a,text I colour,color? line-buffered`,
  async ({ flags, values, lists, operands }, context) => {
    const paths = [...operands];
    const patterns = lists.regexp ?? (flags.file ? [] : paths.splice(0, 1));
    const names = flags["files-with-matches"] || flags["files-without-match"];
    if (flags.null && !names) throw new UsageError("-Z is supported only with -l or -L");
    // Its engine has no look-behind, but at the start of a pattern \K does the same.
    const withoutLookBehind = (/** @type {string} */ pattern) =>
      flags["perl-regexp"] ? pattern.replace(/^\(\?<=((?:\\.|[^\\()])*)\)/, "(?:$1)\\K") : pattern;
    const amounts = {
      C: values.context,
      A: values["after-context"],
      B: values["before-context"],
      m: values["max-count"],
    };
    const result = await runOriginal(context, [
      ...longFlags({ ...flags, recursive: flags.recursive || flags.R }, GREP_FLAGS),
      ...Object.entries(amounts).flatMap(([letter, amount]) => (amount ? [`-${letter}`, amount] : [])),
      ...["file", "include", "exclude", "exclude-dir"].flatMap((name) =>
        (lists[name] ?? []).map((value) => `--${name}=${value}`),
      ),
      ...patterns.flatMap((pattern) => ["-e", withoutLookBehind(pattern)]),
      // See corrections.mjs.
      ...(flags["with-filename"] ? ["-H"] : []),
      ...(flags.I ? ["-I"] : []),
      "--",
      ...paths,
    ]);
    return {
      ...result,
      stdout: flags.null ? joinLines(splitLines(result.stdout), "\0") : result.stdout,
      stderr: flags["no-messages"]
        ? result.stderr.replace(/^.*: (?:No such file or|Is a) directory\n/gm, "")
        : result.stderr,
    };
  },
  {
    troubleStatus: 2,
    rewrite: (words) =>
      words.map((word, at) =>
        /^-\d+$/.test(word) && !/^(?:-e|--)$/.test(words[at - 1]) ? `-C${word.slice(1)}` : word,
      ),
  },
);

const sed = command(
  "sed",
  "n,silent,quiet e,expression= f,file= E,r,regexp-extended i,in-place? s,separate u,unbuffered",
  async ({ flags, values, lists, operands }, context) => {
    const paths = [...operands];
    const scripts = lists.expression ?? (flags.file ? [] : paths.splice(0, 1));
    const words = [
      ...(flags.quiet ? ["-n"] : []),
      ...(flags["regexp-extended"] ? ["-E"] : []),
      ...(flags["in-place"] ? ["-i"] : []),
      ...scripts.flatMap((script) => ["-e", script]),
      ...(lists.file ?? []).flatMap((file) => ["-f", file]),
    ];
    for (const path of values["in-place"] ? paths : [])
      await context.fs.writeFile(resolve(context.cwd, path + values["in-place"]), await contentOf(context, path));
    if (!flags.separate || paths.length < 2) return runOriginal(context, [...words, ...paths]);
    const all = { stdout: "", stderr: "", exitCode: 0 };
    for (const path of paths) {
      const { stdout, stderr, exitCode } = await runOriginal(context, [...words, path]);
      Object.assign(all, {
        stdout: all.stdout + stdout,
        stderr: all.stderr + stderr,
        exitCode: all.exitCode || exitCode,
      });
    }
    return all;
  },
);

const awk = command(
  "awk",
  "F= v= f=",
  async ({ values, lists, operands }, context) => {
    const rest = [...operands];
    const program = lists.f
      ? (await readAll(context, lists.f)).map(({ content }) => textOf(content)).join("\n")
      : rest.shift();
    if (program === undefined) throw new UsageError("give a program");
    const variables = (lists.v ?? []).flatMap((assignment) =>
      assignment.startsWith("FS=") ? ["-F", assignment.slice(3)] : ["-v", assignment],
    );
    // With a space, a program that starts with a minus is not taken for an option.
    return runOriginal(context, [
      ...(values.F === undefined ? [] : ["-F", values.F]),
      ...variables,
      ` ${program}`,
      ...rest,
    ]);
  },
  { troubleStatus: 2 },
);

/** `jq -n` with `inputs` becomes `jq -s`, which reads the same values. @param {string[]} words */
function withInputs(words) {
  const at = words.findIndex((word) => /(?<![.$\w])inputs\b/.test(word) && !word.startsWith("-"));
  const has = (/** @type {RegExp} */ option) => words.some((word) => option.test(word));
  if (at < 0 || !has(/^-[a-zA-Z]*n[a-zA-Z]*$|^--null-input$/)) return words;
  const values = has(/^-[a-zA-Z]*R|^--raw-input$/) ? 'rtrimstr("\\n") | split("\\n")' : ".";
  const filter = `(${values}) as $inputs | def inputs: $inputs[]; null | (${words[at]})`;
  const withoutNull = (/** @type {string} */ word) =>
    word === "--null-input" ? "-s" : word.replace(/^(-[a-zA-Z]*)n([a-zA-Z]*)$/, "$1s$2");
  return words.map((word, index) => (index === at ? filter : withoutNull(word)));
}

/** @param {string} text as xargs splits it, with quotes and backslashes */
function wordsIn(text) {
  const words = text.match(/(?:[^\s'"\\]|\\[^]|'[^'\n]*'|"[^"\n]*"|['"])+/g) ?? [];
  return words.map((word) =>
    word.replace(/\\([^])|'([^']*)'|"([^"]*)"|['"]/g, (_, ...parts) => {
      const part = parts.slice(0, 3).find((each) => each !== undefined);
      if (part === undefined)
        throw new Error("unmatched quote; by default quotes are special to xargs unless you use the -0 option");
      return part;
    }),
  );
}

const xargs = command(
  "xargs",
  "0,null a,arg-file= d,delimiter= I= L= n,max-args= P,max-procs= r,no-run-if-empty t,verbose",
  async ({ flags, values, operands }, context) => {
    const input = textOf(await contentOf(context, values["arg-file"]));
    const delimiter = flags.null ? "\0" : values.delimiter?.replace("\\n", "\n").replace("\\t", "\t");
    const lines = delimiter ? splitLines(input, delimiter) : splitLines(input).filter((line) => line.trim());
    const split = (/** @type {string} */ line) => (delimiter ? [line] : values.I ? [line.trimStart()] : wordsIn(line));
    const units = values.I || values.L ? lines.map(split) : lines.flatMap(split).map((word) => [word]);
    const size = values.I ? 1 : Number(values.L ?? values["max-args"] ?? Math.max(units.length, 1));
    if (!(size >= 1)) throw new UsageError("a count must be at least 1");
    const batches = Array.from({ length: Math.ceil(units.length / size) }, (_, at) =>
      units.slice(at * size, (at + 1) * size).flat(),
    );
    if (batches.length === 0 && !flags["no-run-if-empty"] && !values.I) batches.push([]);
    const fixed = operands.length > 0 ? operands : ["echo"];
    const all = { stdout: "", stderr: "", exitCode: 0 };
    for (const batch of batches) {
      const words = values.I ? fixed.map((word) => word.split(values.I ?? "").join(batch[0])) : [...fixed, ...batch];
      const result = await runProgram(context, words);
      all.stdout += result.stdout;
      all.stderr += (flags.verbose ? `${words.join(" ")}\n` : "") + result.stderr;
      if (result.exitCode === 127) return { ...all, exitCode: 127 };
      if (result.exitCode !== 0) all.exitCode = 123;
    }
    return all;
  },
  { rewrite: endingOptions(/^-[0rt]*[adILnP]$/) },
);

const du = command(
  "du",
  "a,all b,bytes c,total d,max-depth= h,human-readable k s,summarize",
  async ({ flags, values, operands }, context) => {
    const depth = values["max-depth"];
    if (!flags.bytes) {
      const letters = ["all", "total", "human-readable", "summarize"].flatMap((name, at) =>
        flags[name] ? `-${"achs"[at]}` : [],
      );
      return runOriginal(context, [...letters, ...(depth ? [`--max-depth=${depth}`] : []), ...operands]);
    }
    if (flags.total || flags["human-readable"]) throw new UsageError("-b is not supported with -c or -h");
    let stdout = "";
    /** @type {(path: string, level: number) => Promise<number>} */
    async function measure(path, level) {
      const stats = await statOf(context, path);
      if (!stats) throw new Error(`cannot access '${path}': No such file or directory`);
      let size = stats.isDirectory ? 0 : stats.size;
      for (const name of stats.isDirectory ? await context.fs.readdir(resolve(context.cwd, path)) : [])
        size += await measure(`${path}/${name}`, level + 1);
      if (
        level === 0 ||
        ((stats.isDirectory || flags.all) && level <= Number(flags.summarize ? 0 : (depth ?? Infinity)))
      )
        stdout += `${size}\t${path}\n`;
      return size;
    }
    for (const path of operands.length > 0 ? operands : ["."]) await measure(path, 0);
    return stdout;
  },
);

/** @param {string} name bash or sh */
const shell = (name) =>
  command(
    name,
    "c e u x n s l,login o=",
    async ({ flags, lists, operands }, context) => {
      const rest = [...operands];
      const path = flags.c || flags.s ? undefined : rest.shift();
      if (path && !(await statOf(context, path)))
        return { stderr: `${name}: ${path}: No such file or directory\n`, exitCode: 127 };
      const code = flags.c ? (rest.shift() ?? "") : textOf(await contentOf(context, path));
      if (flags.n) return (parse(code), "");
      const settings = [..."eux"]
        .flatMap((letter) => (flags[letter] ? `-${letter}` : []))
        .concat((lists.o ?? []).map((option) => `-o ${option}`));
      const script = settings.length > 0 ? `set ${settings.join(" ")}; ${code}` : code;
      return runOriginal(context, ["-c", script, ...(flags.c ? [] : [path ?? name]), ...rest]);
    },
    { troubleStatus: 2, rewrite: endingOptions(/^-\w*o$/) },
  );

export const adaptedCommands = [
  shell("bash"),
  shell("sh"),
  awk,
  du,
  grep,
  sed,
  xargs,
  rewriting("jq", withInputs),
  // With no file, it reads standard input.
  rewriting("paste", (words) =>
    words.some((word, at) => !/^-./.test(word) && !/^-s?d$/.test(words[at - 1] ?? "")) ? words : [...words, "-"],
  ),
];
