#include "worker/template/sql_module.h"

#include <dlfcn.h>

#include <algorithm>

namespace sandboxd {

Result<const SqlModule*> load_sql_module(const TemplateArguments& arguments) {
  const auto is_duckdb = [](const auto& library) {
    const auto& [name, path] = library;
    return name == "duckdb" || path.ends_with("/duckdb.cjs");
  };
  if (std::ranges::none_of(arguments.libraries, is_duckdb)) return nullptr;
  void* file = ::dlopen("$ORIGIN/../lib/sandboxd/sql.so", RTLD_NOW | RTLD_LOCAL);
  const auto* sql = static_cast<const SqlModule*>(file == nullptr ? nullptr : ::dlsym(file, "kSqlModule"));
  if (sql == nullptr) return failure("cannot load DuckDB: {}", ::dlerror());
  if (const Result<> prepared = sql->prepare(); !prepared)
    return failure("cannot use this build of DuckDB: {}", prepared.error());
  return sql;
}

}  // namespace sandboxd
