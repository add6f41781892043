#include "ipc/json/bytes_tag.h"

#include <simdutf.h>

#include "ipc/json/text.h"

namespace sandboxd {
namespace {

std::optional<std::string> decode(std::string_view digits) {
  const std::size_t unpadded = digits.find_last_not_of('=') + 1;
  std::string bytes(unpadded * 3 / 4, '\0');
  const simdutf::result decoded = simdutf::base64_to_binary(digits.data(), digits.size(), bytes.data());
  // simdutf skips white space, which a tag may not have.
  if (decoded.is_err() || decoded.count != bytes.size() || unpadded % 4 == 1) return std::nullopt;
  return bytes;
}

}  // namespace

std::string to_bytes_tag(std::string_view bytes) {
  constexpr std::string_view kBefore = R"({"$bytes":")";
  constexpr std::string_view kAfter = R"("})";
  std::string tag(kBefore);
  tag.resize(kBefore.size() + simdutf::base64_length_from_binary(bytes.size()) + kAfter.size());
  const std::size_t written =
      simdutf::binary_to_base64(bytes.data(), bytes.size(), tag.data() + kBefore.size());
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
