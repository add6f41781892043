/** What worker/sql/module.cc gives. Each function throws an Error with DuckDB's or the table reader's message. */
declare module "#duckdb" {
  /** A type: its kind, its name as a member, and then a struct's members or a list's elements. */
  type Shape = [kind: string, name: string, ...members: Shape[]];

  /**
   * A copy of one of DuckDB's vectors. `values` has DuckDB's own bytes for a type of fixed width, and otherwise a
   * string or a buffer for each row. `detail` is a decimal's scale, or an array's size.
   */
  type Vector = [
    name: string,
    type: number,
    length: number,
    validity: ArrayBuffer | undefined,
    values: any,
    members: Vector[],
    detail: number,
  ];

  /** Starts over with an empty database. */
  function open(): void;
  /** Replaces the connection, which seeds random() and uuid() anew. */
  function connect(): void;

  /**
   * A date is given as days since 1970, a timestamp as microseconds, and a struct as an array.
   * While it runs, SQL can read `file` under any name in /lent/.
   */
  function run(sql: string, values?: [Shape, unknown][], file?: Uint8Array): void;
  /** The next rows of what ran last, as a vector of structs. */
  function fetch(): Vector | undefined;

  function storeColumns(quotedName: string, row: Shape, columns: unknown[][]): void;
  /** As UTF-8, without a byte-order mark or a Markdown fence. */
  function decode(bytes: Uint8Array, encoding?: string): [utf8: Uint8Array, notes: string[]];
  /** Takes what `decode` gave. The options are sandboxctl's flags, and `tsv` and `counts-rows`. */
  function storeCsv(
    quotedName: string,
    utf8: Uint8Array,
    options: [flag: string, value?: string][],
  ): [emptyColumns: string[], notes: string[]];
}
