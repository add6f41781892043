#include "supervisor/api/request_id.h"

#include "base/units.h"
#include "ipc/json/text.h"

namespace sandboxd {

std::optional<RequestId> RequestId::from(std::string_view token) {
  if (token.size() > kKiB) return std::nullopt;
  if (const auto string = json_string(token)) return RequestId{std::string(token), '"' + *string};
  if (json_number(token)) return RequestId{std::string(token), std::string(token)};
  return std::nullopt;
}

}  // namespace sandboxd
