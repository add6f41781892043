// An xlsx cell has a type, so text stays text. A CSV cell has none, and a spreadsheet runs one that looks like a formula.

const FORMULA = /^(?:\s*[=+\-@]|[\t\r])/;
const SIGNED_NUMBER = /^[+-][\d.,]*(?:e[+-]?\d+)?%?$/i;

/** @param {unknown} cell */
const asText = (cell) =>
  typeof cell === "string" && FORMULA.test(cell) && !SIGNED_NUMBER.test(cell) ? `'${cell}` : cell;

/** @param {{ prototype: { write(stream: unknown, options?: any): Promise<void> } }} CSV ExcelJS's class */
export function escapeFormulasIn({ prototype }) {
  const { write } = prototype;
  prototype.write = function (stream, options) {
    if (options?.escapeFormulae === false) return write.call(this, stream, options);
    const own = options?.formatterOptions?.transform ?? ((/** @type {unknown} */ row) => row);
    /** @type {(row: unknown[], done: (error: unknown, row?: unknown) => void) => void} */
    const transform = (row, done) => (own.length > 1 ? own(row.map(asText), done) : done(null, own(row.map(asText))));
    return write.call(this, stream, { ...options, formatterOptions: { ...options?.formatterOptions, transform } });
  };
}
