let loaded;

// ExcelJS is loaded by the first `require`, so a profile whose warm-up makes no workbook does not hold it.
Object.defineProperty(module, "exports", { get: () => (loaded ??= load()) });

function load() {
  require("./csv_formulas.js").escapeFormulasIn(require("exceljs/lib/csv/csv.js"));
  return {
    Workbook: require("exceljs/lib/doc/workbook.js"),
    ModelContainer: require("exceljs/lib/doc/modelcontainer.js"),
    stream: {
      xlsx: {
        get WorkbookWriter() {
          return require("exceljs/lib/stream/xlsx/workbook-writer.js");
        },
        // Its ZIP reader includes code that has no licence.
        WorkbookReader: function () {
          throw new TypeError("exceljs has no WorkbookReader here. Write: await new Workbook().xlsx.readFile(path).");
        },
      },
    },
    ...require("exceljs/lib/doc/enums.js"),
  };
}
