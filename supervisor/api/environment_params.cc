#include "supervisor/api/environment_params.h"

#include "base/strings.h"
#include "ipc/json/text.h"
#include "supervisor/api/regions.h"

namespace sandboxd {
namespace {

Result<std::map<std::string, std::string>> read_variables(std::string_view json) {
  constexpr std::size_t kMostVariables = 1024;
  const auto members = json_object_members(json, kMostVariables + 1);
  if (!members) return failure("env must be an object of strings");
  if (members->size() > kMostVariables) return failure("env has more than {} variables", kMostVariables);
  std::map<std::string, std::string> variables;
  for (const auto& [name, written] : *members) {
    const std::string shown = printable(utf8_prefix(name, 100));
    if (name.empty() || name.contains('=') || name.contains('\0'))
      return failure("env has the name \"{}\", and a name may not be empty or hold \"=\" or NUL", shown);
    const auto value = json_string(written);
    if (!value || value->contains('\0')) return failure("env.{} must be a string, without NUL", shown);
    variables[name] = *value;
  }
  return variables;
}

}  // namespace

Environment read_environment(Params& params) {
  Environment environment;
  const auto take = [&](auto& field, auto checked) {
    if (!checked) return params.reject(std::move(checked.error()));
    field = std::move(*checked);
  };
  if (const auto env = params.token("env")) take(environment.variables, read_variables(*env));
  if (const auto zone = params.string("timeZone", 64)) take(environment.time_zone, find_time_zone(*zone));
  if (const auto tag = params.string("locale", 64)) take(environment.locale, check_locale(*tag));
  environment.network = params.string("network");
  return environment;
}

}  // namespace sandboxd
