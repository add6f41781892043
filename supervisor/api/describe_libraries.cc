#include "supervisor/api/describe_libraries.h"

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace sandboxd {
namespace {

struct LibraryGuide {
  std::string_view name;
  std::string_view advice;
  // A whole job. tests/profiles/prompts.test.mjs runs each.
  std::string_view example;
};

constexpr auto kLibraryGuides = std::to_array<LibraryGuide>({
    {"duckdb",
     "runs DuckDB's SQL, and has only `query(sql, tables, values)` and `reset()`. A table is an array of "
     "rows; "
     "CSV, JSON, xlsx or Parquet as text or bytes; or `{ file: \"sales.xlsx\" }`. Pass values for the `?`s, "
     "and never splice them into the SQL.",
     R"js(const { query } = require("duckdb");
const sales = [{ region: "North", amount: 5 }];
return query("SELECT region, sum(amount) AS total FROM sales WHERE amount > ? GROUP BY 1", { sales }, [1]);)js"},
    {"papaparse", "reads and writes CSV.",
     R"js(const Papa = require("papaparse");
const rows = Papa.parse("a,b\n1,2", { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
return Papa.unparse(rows, { escapeFormulae: true });)js"},
    {"lodash", "has `lodash/fp` too.", R"js(return require("lodash").sumBy([{ n: 1 }, { n: 2 }], "n");)js"},
    {"dayjs", "has its plugins and locales.",
     R"js(const dayjs = require("dayjs").extend(require("dayjs/plugin/utc"));
return dayjs.utc("2024-01-31").add(1, "month").format("YYYY-MM-DD");)js"},
    {"pdf-lib",
     "makes PDFs; y counts up from the foot of the page. Its standard fonts have only Western European "
     "letters, "
     "so embed one of `fonts`: `sans`, `sansBold` or `mono`, which cover Latin, Greek and Cyrillic. "
     "`pdf.embedPng` takes a chart.",
     R"js(const pdf = await require("pdf-lib").PDFDocument.create();
pdf.registerFontkit(require("@pdf-lib/fontkit"));
const font = await pdf.embedFont(require("fonts").sans, { subset: true });
pdf.addPage([595, 842]).drawText("Győr", { x: 50, y: 780, size: 18, font });
return pdf.save();)js"},
    {"docx", "makes Word files.",
     R"js(const { Document, Packer, Paragraph } = require("docx");
return Packer.toBuffer(new Document({ sections: [{ children: [new Paragraph("Hello")] }] }));)js"},
    {"pptxgenjs", "makes slides, measured in inches.",
     R"js(const deck = new (require("pptxgenjs"))();
deck.addSlide().addText("Hello", { x: 1, y: 1, w: 8, h: 1 });
return deck.write({ outputType: "uint8array" });)js"},
    {"exceljs", "reads and writes workbooks. A string stays text even if it starts with `=`.",
     R"js(const book = new (require("exceljs").Workbook)();
book.addWorksheet("Sales").addRows([["Region", "Amount"], ["North", 5], ["Total", { formula: "SUM(B2:B2)" }]]);
return book.xlsx.writeBuffer();)js"},
    {"charts",
     "draws a Vega-Lite specification: a string for the format `svg`, and bytes for `png`. `scale` "
     "multiplies a "
     "PNG's pixels.",
     R"js(const encoding = { x: { field: "region" }, y: { field: "total", type: "quantitative" } };
const spec = { width: 400, data: { values: [{ region: "North", total: 5 }] }, mark: "bar", encoding };
return require("charts").render(spec, { format: "png", scale: 2 });)js"},
});

bool is_built_in(const Profiles& profiles, const Library& library) {
  return std::ranges::any_of(std::array{"data", "documents"}, [&](const char* name) {
    return std::ranges::contains(profiles.at(name).libraries, library);
  });
}

}  // namespace

std::string describe_libraries(const Profiles& profiles, std::string_view profile) {
  const auto contents = contents_of(profiles, profile);
  if (!contents || contents->language != kJavascript) return "";
  std::string prompt;
  std::vector<std::string> others;
  for (const Library& library : contents->libraries) {
    if (library.name.starts_with('#')) continue;
    // An operator's library may have the name of a built-in one.
    if (!is_built_in(profiles, library)) {
      others.push_back(text("`require(\"{}\")`", library.name));
    } else if (const auto guide = std::ranges::find(kLibraryGuides, library.name, &LibraryGuide::name);
               guide != kLibraryGuides.end()) {
      prompt += text("`{}` {}\n```js\n{}\n```\n\n", guide->name, guide->advice, guide->example);
    }
  }
  if (!others.empty())
    prompt += text("These libraries are loaded, and work as in Node: {}.\n\n", join(others, ", "));
  return prompt;
}

}  // namespace sandboxd
