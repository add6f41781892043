#include "supervisor/jobs/input_checks.h"

#include "base/strings.h"
#include "ipc/json/text.h"
#include "supervisor/workspace/disk/paths.h"

namespace sandboxd {

std::optional<Error> check_input(const JobRequest& request, const Config::Input& limits) {
  // An escape takes at most six bytes for each one that it stands for.
  const bool may_fit = std::cmp_less_equal(request.code.size(), 6 * limits.max_code_bytes + 2);
  const std::string code = may_fit ? unquote_json(request.code.view()) : "";
  if (!may_fit || std::ssize(code) > limits.max_code_bytes) {
    return Error{.code = ErrorCode::InvalidCode,
                 .message = text("The code is larger than its limit of {} bytes.", limits.max_code_bytes),
                 .hint = "Send large values as data. The operator sets this limit with input.max_code."};
  }
  if (trim(code).empty()) return Error{ErrorCode::InvalidCode, "The code is empty."};

  // One level of `globals` is the object that names them.
  const bool data_is_too_deep = request.data.facts.depth > limits.max_depth;
  if (data_is_too_deep || request.globals.facts.depth > limits.max_depth + 1) {
    return Error{.code = ErrorCode::InvalidData,
                 .message = text("{} is nested more than {} levels deep.",
                                 data_is_too_deep ? "The data" : "A global", limits.max_depth),
                 .hint = "Flatten it. The operator sets this limit with input.max_depth."};
  }
  if (!request.collect) return std::nullopt;
  for (const std::string& path : *request.collect) {
    if (const auto checked = check_path(path); !checked)
      return Error{checked.error().code, checked.error().about("collect", path).reason()};
  }
  return std::nullopt;
}

}  // namespace sandboxd
