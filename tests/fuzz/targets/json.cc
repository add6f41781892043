// The scanner and the readers agree with Boost.JSON, and the scanner with itself however the text is sliced.

#include <algorithm>

#include "base/strings.h"
#include "ipc/json/bytes_tag.h"
#include "ipc/json/scanner.h"
#include "ipc/json/text.h"
#include "ipc/json/writer.h"
#include "tests/fuzz/support/reference_json.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

std::string describe(const JsonFacts& facts) {
  return text("{} {} {};", facts.depth, facts.may_have_tags, facts.has_long_integer);
}

// All that a caller can learn from the scanner.
std::string scan(std::string_view input, const Slices& slices) {
  JsonScanner scanner;
  for (const std::string_view slice : slices) scanner.scan({input.begin(), slice.end()});
  std::string findings = scanner.finish(input).error_or("valid");
  findings += text("{} {}", scanner.has_line_break(), scanner.has_too_many_members());
  for (const auto* members : {&scanner.members(), &scanner.params()}) {
    for (const JsonMember& member : *members)
      findings += text("{}:{} {}", member.key_in(input), member.value_in(input), describe(member.facts));
  }
  return findings + describe(scanner.facts());
}

// Builds the value with the readers, and gathers what the scanner should have noted.
boost::json::value read(std::string_view token, JsonFacts& facts, std::uint32_t depth = 0) {
  if (const auto elements = json_elements(token)) {
    facts.depth = std::max(facts.depth, depth + 1);
    boost::json::array array;
    for (const std::string_view element : *elements) array.push_back(read(element, facts, depth + 1));
    return array;
  }
  if (const auto members = json_members(token)) {
    facts.depth = std::max(facts.depth, depth + 1);
    boost::json::object object;
    for (const auto& [name, value] : *members) {
      facts.may_have_tags |= name.starts_with('$');
      object[name] = read(value, facts, depth + 1);
    }
    return object;
  }
  if (const auto string = json_string(token)) return boost::json::string(*string);
  if (const auto truth = json_boolean(token)) return *truth;
  if (token == "null") return nullptr;
  facts.has_long_integer |= token.find_first_of(".eE") == std::string_view::npos &&
                            token.size() - (token.starts_with('-') ? 1 : 0) >= 16;
  const boost::json::value number = reference_value(token).value();
  require(json_number(token) == number.to_number<double>());
  return number;
}

void check_facts(std::string_view token, const JsonFacts& noted) {
  JsonFacts facts;
  const boost::json::value value = read(token, facts);
  if (const auto reference = reference_value(token)) require(value == *reference);
  require(noted.depth == facts.depth);
  require(noted.has_long_integer == facts.has_long_integer);
  require(noted.may_have_tags || !facts.may_have_tags);
}

void check_members(std::string_view input, std::string_view object, const std::vector<JsonMember>& found) {
  const auto members = json_members(object);
  require(found.size() == (members ? std::min(members->size(), JsonScanner::kMostMembers) : 0));
  for (std::size_t at = 0; at < found.size(); ++at) {
    require(unquote_json(found[at].key_in(input)) == (*members)[at].first);
    require(found[at].value_in(input) == (*members)[at].second);
    check_facts(found[at].value_in(input), found[at].facts);
  }
}

void check_valid_text(std::string_view input) {
  JsonScanner scanner;
  require(scanner.finish(input).has_value());
  require(scanner.has_line_break() == !is_json_on_one_line(input));
  const std::string_view token = trim(input);
  check_facts(token, scanner.facts());
  check_members(input, token, scanner.members());
  std::string_view inner = "null";
  if (const auto members = json_members(token)) {
    for (const auto& [name, value] : *members) inner = name == "params" || name == "error" ? value : inner;
  }
  check_members(input, inner, scanner.params());
  if (const auto bytes = from_bytes_tag(token)) require(bytes->size() < token.size());
}

void check_writing(std::string_view bytes) {
  const std::string quoted = quote_json(bytes);
  require(is_json_on_one_line(quoted));
  const std::string read_back = unquote_json(quoted);
  require(reference_value(quoted)->as_string() == read_back);
  require(read_back == bytes || read_back.contains("\uFFFD"));
  require(from_bytes_tag(to_bytes_tag(bytes)) == bytes);
}

}  // namespace

void test_input(std::string_view input) {
  const std::string whole = scan(input, {});
  for (const Slices& slices : slicings_of(input)) require(scan(input, slices) == whole);
  is_json(input) ? check_valid_text(input) : require(!check_json(input));
  check_writing(input);
}

}  // namespace sandboxd::fuzz
