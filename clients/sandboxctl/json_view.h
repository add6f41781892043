#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ipc/json/text.h"

namespace sandboxd::cli {

// The members of a JSON object, as raw text. Any other value has none. The text must have been checked,
// and must outlive the view.
class JsonView {
 public:
  explicit JsonView(std::string_view object) {
    if (auto members = json_members(object)) members_ = std::move(*members);
  }

  // Empty where there is no such member.
  std::string_view raw(std::string_view key) const {
    for (const auto& [name, value] : members_) {
      if (name == key) return value;
    }
    return {};
  }

  bool has(std::string_view key) const { return !raw(key).empty(); }
  bool is_true(std::string_view key) const { return raw(key) == "true"; }
  std::optional<double> number(std::string_view key) const { return json_number(raw(key)); }

  // Each is empty where the member is missing, or of another type.
  std::string string(std::string_view key) const { return json_string(raw(key)).value_or(""); }
  JsonView object(std::string_view key) const { return JsonView(raw(key)); }
  std::vector<std::string_view> elements(std::string_view key) const {
    return json_elements(raw(key)).value_or(std::vector<std::string_view>());
  }

 private:
  std::vector<std::pair<std::string, std::string_view>> members_;
};

}  // namespace sandboxd::cli
