#include "tests/fuzz/support/reference_json.h"

#include <string>

#include <boost/json/parse.hpp>

namespace sandboxd::fuzz {
namespace {

std::optional<boost::json::value> parse(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = text.size() + 1;
  options.numbers = boost::json::number_precision::precise;
  boost::system::error_code error;
  boost::json::value value = boost::json::parse(text, error, {}, options);
  return error ? std::nullopt : std::optional(std::move(value));
}

}  // namespace

bool is_json(std::string_view text) {
  // JSON.parse takes a lone surrogate, so each is first turned into an ordinary character.
  std::string tame(text);
  for (std::size_t at = 0; (at = tame.find("\\u", at)) != std::string::npos;) {
    at += 2;
    if (tame[at] == 'd' || tame[at] == 'D') tame[at] = '1';
  }
  return parse(tame).has_value();
}

bool is_json_on_one_line(std::string_view text) {
  return text.find_first_of("\r\n") == std::string_view::npos && is_json(text);
}

std::optional<boost::json::value> reference_value(std::string_view text) {
  return parse(text);
}

}  // namespace sandboxd::fuzz
