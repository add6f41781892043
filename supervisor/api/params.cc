#include "supervisor/api/params.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "ipc/json/text.h"
#include "policy/profiles.h"

namespace sandboxd {

const JsonText* Params::raw(std::string_view name) {
  known_.push_back(name);
  return find_member(members_, name);
}

std::optional<std::string_view> Params::token(std::string_view name) {
  constexpr std::int64_t kLongestToken = 256 * kKiB;
  const JsonText* value = raw(name);
  if (value == nullptr || value->text.view() == "null") return std::nullopt;
  if (value->text.size() <= kLongestToken) return value->text.view();
  reject(text("{} is larger than {}", name, format_size(kLongestToken)));
  return std::nullopt;
}

std::optional<std::string> Params::string(std::string_view name, std::size_t longest) {
  const auto written = token(name);
  auto value = written.and_then(json_string);
  if (written && (!value || value->size() > longest))
    reject(text("{} must be a string of at most {} bytes", name, longest));
  return value;
}

std::string Params::required_string(std::string_view name, std::size_t longest) {
  const auto value = string(name, longest);
  if (!value) reject(text("{} is required", name));
  return value.value_or("");
}

std::optional<std::string> Params::one_of(std::string_view name,
                                          std::initializer_list<std::string_view> choices) {
  const auto written = token(name);
  auto value = written.and_then(json_string);
  if (written && !(value && std::ranges::contains(choices, *value))) {
    reject(text("{} must be \"{}\"", name, join(choices, "\" or \"")));
  }
  return value;
}

std::string Params::language() {
  return one_of("language", {kJavascript, "typescript", kPython, kShell}).value_or("");
}

std::optional<bool> Params::boolean(std::string_view name) {
  const auto written = token(name);
  const auto value = written.and_then(json_boolean);
  if (written && !value) reject(text("{} must be true or false", name));
  return value;
}

std::optional<std::int64_t> Params::integer(std::string_view name, std::int64_t minimum,
                                            std::int64_t maximum) {
  const auto written = token(name);
  if (!written) return std::nullopt;
  const auto value = json_number(*written);
  if (value && *value == std::floor(*value) && *value >= static_cast<double>(minimum) &&
      *value <= static_cast<double>(maximum)) {
    return static_cast<std::int64_t>(*value);
  }
  reject(text("{} must be a whole number from {} to {}", name, minimum, maximum));
  return std::nullopt;
}

RequestedLimits Params::limits(const Limits& ceilings) {
  RequestedLimits limits;
  const auto members = json_members(token("limits").value_or("{}"));
  if (!members) {
    reject("limits must be an object");
    return limits;
  }
  for (const auto& [name, value] : *members) {
    if (value == "null") continue;
    if (const Result<> set = limits.set(name, json_number(value).value_or(NAN), ceilings); !set) {
      reject(set.error());
      break;
    }
  }
  return limits;
}

void Params::reject(std::string message) {
  if (!fault_) fault_ = std::move(message);
}

Result<> Params::finish() const {
  // A misspelt name comes first, as it explains a missing one.
  for (const Member& member : members_) {
    if (std::ranges::contains(known_, member.name)) continue;
    if (known_.empty()) return failure("unknown parameter \"{}\": this method takes none", member.name);
    return failure("unknown parameter \"{}\"; the nearest is \"{}\"", member.name,
                   nearest_name(member.name, known_));
  }
  if (fault_) return std::unexpected(*fault_);
  return {};
}

}  // namespace sandboxd
