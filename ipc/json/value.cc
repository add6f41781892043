#include "ipc/json/value.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "ipc/json/scanner.h"
#include "ipc/json/text.h"

namespace sandboxd {

JsonValue::JsonValue(std::string_view text) {
  boost::json::parse_options options;
  options.numbers = boost::json::number_precision::precise;
  options.allow_invalid_utf16 = true;
  // Real JSON Schemas pass the default of 32.
  options.max_depth = 128;
  std::error_code error;
  boost::json::value parsed = boost::json::parse(text, error, {}, options);
  if (!error) value_ = std::make_shared<boost::json::value>(std::move(parsed));
}

JsonValue::JsonValue(std::string_view text, std::string_view payload_key) {
  JsonScanner scanner;
  scanner.scan(text);
  std::string rest;
  std::size_t copied = 0;
  for (const JsonMember& member : scanner.members()) {
    if (unquote_json(member.key_in(text)) != payload_key) continue;
    payload_ = member.value_in(text);
    (rest += text.substr(copied, member.value_begin - copied)) += "null";
    copied = member.value_end;
  }
  value_ = JsonValue(rest += text.substr(copied)).value_;
}

JsonValue JsonValue::part(const boost::json::value* inner) const {
  JsonValue found;
  found.value_ = {value_, inner};
  return found;
}

JsonValue JsonValue::operator[](std::string_view key) const {
  return part(value_ && value_->is_object() ? value_->get_object().if_contains(key) : nullptr);
}

std::optional<bool> JsonValue::boolean() const {
  return value_ && value_->is_bool() ? std::optional(value_->get_bool()) : std::nullopt;
}

bool JsonValue::is_null() const {
  return value_ && value_->is_null();
}

std::optional<std::string> JsonValue::if_string() const {
  return value_ && value_->is_string() ? std::optional<std::string>(value_->get_string()) : std::nullopt;
}

std::optional<double> JsonValue::number() const {
  return value_ && value_->is_number() ? std::optional(value_->to_number<double>()) : std::nullopt;
}

std::optional<std::int64_t> JsonValue::integer() const {
  return value_ && value_->is_int64() ? std::optional(value_->get_int64()) : std::nullopt;
}

std::vector<JsonValue> JsonValue::elements() const {
  std::vector<JsonValue> found;
  if (!value_ || !value_->is_array()) return found;
  for (const auto& element : value_->get_array()) found.push_back(part(&element));
  return found;
}

std::vector<std::string> JsonValue::strings() const {
  std::vector<std::string> found;
  for (const JsonValue& element : elements()) found.push_back(element.string());
  return found;
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
  std::vector<std::pair<std::string, JsonValue>> found;
  if (!value_ || !value_->is_object()) return found;
  for (const auto& member : value_->get_object()) found.emplace_back(member.key(), part(&member.value()));
  return found;
}

std::string JsonValue::str() const {
  return value_ ? boost::json::serialize(*value_) : "";
}

}  // namespace sandboxd
