// Vega-Lite draws a misspelt field as an empty chart, and fails on a misspelt mark without naming it.

const MARKS =
  "arc area bar boxplot circle errorband errorbar geoshape image line point rect rule square text tick trail";

/**
 * Throws for an unknown mark, and for a field that no row has, unless a transform may add it.
 * @param {any} view
 * @param {unknown} [inherited] the rows of the view that holds it
 */
export function checkNames(view, inherited) {
  if (!view) return;
  const mark = view.mark?.type ?? view.mark;
  if (mark !== undefined && !MARKS.split(" ").includes(mark)) {
    const advice = mark === "pie" ? 'A pie is an "arc" with a theta' : `The marks are ${MARKS.replaceAll(" ", ", ")}`;
    throw new TypeError(`There is no mark ${JSON.stringify(mark)}. ${advice}.`);
  }
  const rows = !view.transform && (view.data === undefined ? inherited : !view.data?.format && view.data?.values);
  for (const part of [view.layer, view.concat, view.hconcat, view.vconcat, view.spec].flat()) checkNames(part, rows);
  if (!Array.isArray(rows) || rows.length === 0 || !rows.every((row) => row && typeof row === "object")) return;

  for (const [channel, definition] of Object.entries(view.encoding ?? {})) {
    const field = definition?.field;
    if (typeof field !== "string" || definition.aggregate === "count") continue;
    // A dot or a bracket leads into a nested value, unless a backslash comes before it.
    const name = /^(?:\\.|[^.[\\])*/.exec(field)?.[0].replace(/\\(.)/g, "$1");
    if (!name || rows.some((row) => name in row)) continue;
    const advice =
      field in rows[0]
        ? "Put a backslash before each dot or bracket"
        : `The fields are ${Object.keys(rows[0]).join(", ")}`;
    throw new TypeError(`The chart's ${channel} names the field "${field}", which no row has. ${advice}.`);
  }
}
