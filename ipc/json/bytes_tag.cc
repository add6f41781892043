#include "ipc/json/bytes_tag.h"

#include <boost/beast/core/detail/base64.hpp>

#include "ipc/json/text.h"

namespace sandboxd {
namespace {

namespace base64 = boost::beast::detail::base64;

std::optional<std::string> decode(std::string_view digits) {
  const bool may_be_padded = digits.size() % 4 == 0;
  for (int padding = 0; may_be_padded && padding < 2 && digits.ends_with('='); ++padding)
    digits.remove_suffix(1);
  std::string bytes(base64::decoded_size(digits.size() + 3), '\0');
  const auto [written, read] = base64::decode(bytes.data(), digits.begin(), digits.size());
  if (read != digits.size() || read % 4 == 1) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

}  // namespace

std::string to_bytes_tag(std::string_view bytes) {
  constexpr std::string_view kBefore = R"({"$bytes":")";
  constexpr std::string_view kAfter = R"("})";
  std::string tag(kBefore);
  tag.resize(kBefore.size() + base64::encoded_size(bytes.size()) + kAfter.size());
  const std::size_t written = base64::encode(tag.data() + kBefore.size(), bytes.begin(), bytes.size());
  kAfter.copy(tag.data() + kBefore.size() + written, kAfter.size());
  return tag;
}

std::optional<std::string> from_bytes_tag(std::string_view token) {
  // An object of many members would take far more memory, as a list, than its text does. A tag has no comma.
  if (token.contains(',')) return std::nullopt;
  const auto members = json_members(token);
  if (!members || members->size() != 1 || members->front().first != "$bytes") return std::nullopt;
  return json_string(members->front().second).and_then(decode);
}

}  // namespace sandboxd
