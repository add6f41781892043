#include "supervisor/api/document.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ipc/json/text.h"

namespace sandboxd {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Members members_at(const SharedText& text, const std::vector<JsonMember>& places) {
  constexpr std::size_t kLongestKey = kKiB;
  Members members;
  members.reserve(places.size());
  for (const JsonMember& place : places) {
    const std::string_view key = place.key_in(text.view());
    members.push_back({key.size() <= kLongestKey ? unquote_json(key) : "(a very long name)",
                       {text.slice(place.value_in(text.view())), place.facts}});
  }
  return members;
}

}  // namespace

const JsonText* find_member(const Members& members, std::string_view name) {
  for (const Member& member : std::views::reverse(members)) {
    if (member.name == name) return &member.value;
  }
  return nullptr;
}

bool DocumentBuilder::append(std::string_view bytes, std::int64_t limit) {
  // Each move of a large text faults in all its pages anew, while room that goes unused costs nothing.
  const std::int64_t needed = std::ssize(text_) + std::ssize(bytes);
  if (needed > kMiB && std::cmp_greater(needed, text_.capacity()))
    text_.reserve(static_cast<std::size_t>(std::min(16 * needed, limit + kMiB)));
  text_ += bytes;
  if (!has_begun_) {
    // A slice can end inside the mark.
    if (text_.size() < kByteOrderMark.size() && kByteOrderMark.starts_with(text_)) return true;
    if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
    has_begun_ = true;
  }
  scanner_.scan(text_);
  // The carriage return of a CRLF is not counted.
  is_too_long_ = std::ssize(text_) - (text_.ends_with('\r') ? 1 : 0) > limit;
  return !is_too_long_;
}

Document DocumentBuilder::finish() {
  Document document{.is_too_long = is_too_long_, .has_too_many_members = scanner_.has_too_many_members()};
  if (const Result<> valid = scanner_.finish(text_); !valid) document.fault = valid.error();
  document.text = SharedText(std::move(text_));
  document.members = members_at(document.text, scanner_.members());
  document.inner_members = members_at(document.text, scanner_.params());
  *this = DocumentBuilder();
  return document;
}

}  // namespace sandboxd
