import { figure } from "./report.mjs";

const boldIf = (isBold, text) => (isBold ? `**${text}**` : text);

function table(heads, rows) {
  if (rows.length === 0) return "";
  return [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** The report as tables. Bold marks the best of a row in the first, and a miss in the second. */
export function markdown({ comparisons, targets, others, notes }) {
  const names = [...new Set(comparisons.flatMap(({ values }) => Object.keys(values)))];
  const compared = comparisons.map(({ title, unit, values, best }) => [
    `${title} (${unit})`,
    ...names.map((name) => (name in values ? boldIf(values[name] === best, figure(values[name])) : "")),
  ]);
  const judged = targets.map(({ title, value, bound, verdict }) => [
    title,
    figure(value),
    bound,
    boldIf(verdict === "missed", verdict),
  ]);
  return [
    table(["measure", ...names], compared),
    table(["measure", "sandboxd", "target", "verdict"], judged),
    table(
      ["measure", "figures"],
      others.map(({ title, text }) => [title, text]),
    ),
    notes.map((note) => `- ${note}`).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
