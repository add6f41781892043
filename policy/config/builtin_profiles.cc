#include "policy/profiles.h"

namespace sandboxd {

// worker/profiles/build.mjs writes these files.
Profiles builtin_profiles(const std::string& share_folder) {
  const std::string documents = share_folder + "/profiles/documents/";
  const std::string data = share_folder + "/profiles/data/";
  const std::string python = share_folder + "/profiles/python/";
  return {
      {std::string(kDefaultProfile), {}},
      {"documents",
       {.libraries = {{"pdf-lib", documents + "pdf-lib.cjs"},
                      {"@pdf-lib/fontkit", documents + "fontkit.cjs"},
                      {"docx", documents + "docx.cjs"},
                      {"pptxgenjs", documents + "pptxgenjs.cjs"}},
        .warmup = documents + "warmup.js"}},
      {"data",
       {.libraries = {{"lodash", data + "lodash.cjs"},
                      {"papaparse", data + "papaparse.cjs"},
                      {"dayjs", data + "dayjs.cjs"},
                      {"duckdb", data + "duckdb.cjs"},
                      {"#duckdb.wasm", data + "duckdb.wasm"}},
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
