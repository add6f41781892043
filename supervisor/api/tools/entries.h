#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "supervisor/api/params.h"

namespace sandboxd {

// One element of the parameter `tools`. The views are JSON within the request, and empty where none was sent.
struct ToolEntry {
  std::string name;
  std::string_view description;
  std::string_view input_schema;
  std::string_view output_schema;
  bool needs_approval = false;
};

// The JSON array in the parameter `tools`; nothing if it is missing or was rejected. `advice` ends the
// refusal of one that is too large.
std::optional<SharedText> read_tool_list(Params& params, std::int64_t max_bytes,
                                         std::string_view advice = {});

// Takes such an array apart, one entry at a time, so that no step is long.
class ToolEntries {
 public:
  // `list` outlives it, and its entries.
  explicit ToolEntries(std::string_view list);

  bool is_done() const { return rest_.empty(); }
  // The error names the entry and its field.
  Result<ToolEntry> next();

 private:
  std::string_view rest_;
  std::size_t count_ = 0;
  std::size_t object_count_ = 0;
};

}  // namespace sandboxd
