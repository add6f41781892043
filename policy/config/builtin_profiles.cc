#include "policy/profiles.h"

namespace sandboxd {

// worker/profiles/build.mjs writes these files.
Profiles builtin_profiles(const std::string& share_folder) {
  const std::string documents = share_folder + "/profiles/documents/";
  const std::string data = share_folder + "/profiles/data/";
  const std::string python = share_folder + "/profiles/python/";
  const std::string common = share_folder + "/profiles/common/";
  // A profile that extends both `data` and `documents` has these once.
  const auto with_common = [&](std::vector<Library> own) {
    own.insert(own.end(), {{"exceljs", common + "exceljs.cjs"},
                           {"charts", common + "charts.cjs"},
                           {"fonts", common + "fonts.cjs"},
                           {"#resvg.wasm", common + "resvg.wasm"},
                           {"#sans.ttf", common + "sans.ttf"},
                           {"#sans-bold.ttf", common + "sans-bold.ttf"},
                           {"#mono.ttf", common + "mono.ttf"}});
    return own;
  };
  return {
      {std::string(kDefaultProfile), {}},
      {"documents",
       {.libraries = with_common({{"pdf-lib", documents + "pdf-lib.cjs"},
                                  {"@pdf-lib/fontkit", documents + "fontkit.cjs"},
                                  {"docx", documents + "docx.cjs"},
                                  {"pptxgenjs", documents + "pptxgenjs.cjs"}}),
        .warmup = documents + "warmup.js"}},
      {"data",
       {.libraries = with_common({{"lodash", data + "lodash.cjs"},
                                  {"papaparse", data + "papaparse.cjs"},
                                  {"dayjs", data + "dayjs.cjs"},
                                  {"duckdb", data + "duckdb.cjs"}}),
        .warmup = data + "warmup.js"}},
      {std::string(kPython),
       {.libraries = {{"#python", python + "python.cjs"},
                      {"#pyodide.wasm", python + "pyodide.wasm"},
                      {"#library.zip", python + "library.zip"}},
        .language = kPython}},
      {std::string(kShell),
       {.libraries = {{"#shell", share_folder + "/profiles/shell/shell.cjs"}}, .language = kShell}},
  };
}

}  // namespace sandboxd
