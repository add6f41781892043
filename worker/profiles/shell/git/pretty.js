// The ways in which git prints a commit.

import { formatDate } from "./people.js";
import { Failure, short, subjectOf } from "./repository.js";

/** @import { Commit, Repository } from "./repository.js" */

export const PRETTY_OPTIONS = "oneline pretty? format= date= decorate? no-decorate abbrev-commit";

/** @type {Record<string, string | undefined>} */
const DATE_STYLES = { i: "iso", I: "iso-strict", s: "short", t: "unix", r: "relative", D: "rfc" };

/** @type {Record<string, string | undefined>} */
const HEADERS = {
  short: "Author: %an <%ae>",
  medium: "Author: %an <%ae>%nDate:   %ad",
  full: "Author: %an <%ae>%nCommit: %cn <%ce>",
  fuller: "Author:     %an <%ae>%nAuthorDate: %ad%nCommit:     %cn <%ce>%nCommitDate: %cd",
};

/** @param {Repository} repository */
async function namesByCommit(repository) {
  const branch = repository.branch();
  /** @type {[oid: string | undefined, name: string][]} */
  const names = [[await repository.head(), branch ? `HEAD -> ${branch}` : "HEAD"]];
  for (const kind of ["tags", "remotes", "heads"]) {
    for (const name of (await repository.listRefs(kind)).reverse()) {
      if (kind !== "heads" || name !== branch)
        names.push([
          (await repository.resolveCommit(`refs/${kind}/${name}`)).oid,
          kind === "tags" ? `tag: ${name}` : name,
        ]);
    }
  }
  return Map.groupBy(names, ([oid]) => oid);
}

/** @type {(format: string, commit: Commit, names: string, dateStyle?: string) => string} */
function expand(format, commit, names, dateStyle) {
  const { oid, tree, parent, message } = commit;
  const body = message.replace(/^[^]*?(?:\n\s*\n|$)/, "");
  /** @type {Record<string, string | undefined>} */
  const simple = {
    H: oid,
    h: short(oid),
    T: tree,
    t: short(tree),
    P: parent.join(" "),
    p: parent.map(short).join(" "),
    s: subjectOf(message),
    b: body,
    B: message,
    d: names && ` (${names})`,
    D: names,
    n: "\n",
    "%": "%",
  };
  return format.replace(
    /%(C\(.*?\)|C(?:red|green|blue|reset)|x[0-9a-f]{2}|[ac].|.)/gi,
    (whole, /** @type {string} */ key) => {
      // There is no terminal to colour for.
      if (key[0] === "C") return "";
      if (key[0] === "x" && key.length === 3) return String.fromCharCode(parseInt(key.slice(1), 16));
      const person = key[0] === "a" ? commit.author : key[0] === "c" ? commit.committer : undefined;
      if (person && /.[nNeE]/.test(key)) return /.[nN]/.test(key) ? person.name : person.email;
      if (person && (key[1] === "d" || DATE_STYLES[key[1]]))
        return formatDate(person, DATE_STYLES[key[1]] ?? dateStyle);
      const text = simple[key];
      if (text === undefined) throw new Failure(`fatal: the placeholder ${whole} is not supported`);
      return text;
    },
  );
}

/**
 * @param {Repository} repository
 * @param {import("../options.js").Options} options with PRETTY_OPTIONS
 * @returns {Promise<{ print(commit: Commit, mark?: string): void, beforeChanges: string }>}
 */
export async function commitPrinter(repository, { flags, values }) {
  const style = values.format ?? (values.pretty || (flags.oneline ? "oneline" : "medium"));
  const decorates = flags.decorate && !flags["no-decorate"] && values.decorate !== "no";
  const names = decorates || /%[dD]/.test(style) ? await namesByCommit(repository) : undefined;
  const title = `${flags.oneline || flags["abbrev-commit"] ? "%h" : "%H"}${decorates ? "%d" : ""}`;
  const header = Object.hasOwn(HEADERS, style) ? HEADERS[style] : undefined;
  if (!header && style !== "oneline" && !/%|^t?format:|^$/.test(style))
    throw new Failure(`fatal: invalid --pretty format: ${style}`);
  const format = style === "oneline" ? `${title} %s` : style.replace(/^t?format:/, "");
  // Others end each commit with a line break.
  const separates = header !== undefined || style.startsWith("format:");
  let isFirst = true;
  return {
    beforeChanges: style === "oneline" || !format ? "" : "\n",
    print(commit, mark = "") {
      const fill = (/** @type {string} */ text) =>
        expand(
          text,
          commit,
          names
            ?.get(commit.oid)
            ?.map(([, name]) => name)
            .join(", ") ?? "",
          values.date,
        );
      if (separates && !isFirst && format) repository.write("\n");
      isFirst = false;
      if (!header) return repository.write(mark + fill(format) + (separates || !format ? "" : "\n"));
      const message = style === "short" ? subjectOf(commit.message) : commit.message.trimEnd();
      repository.print(
        `${fill(`commit ${title}%n${commit.parent.length > 1 ? "Merge: %p%n" : ""}${header}`)}\n\n${message.replace(/^/gm, "    ")}`,
      );
    },
  };
}
