#include "tests/support/json.h"

#include <stdexcept>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace sandboxd::test {
namespace {

using boost::json::value;

std::shared_ptr<const value> share(value content) {
  return std::make_shared<value>(std::move(content));
}

}  // namespace

Json::Json(std::nullptr_t) : value_(share(nullptr)) {}
Json::Json(bool value) : value_(share(value)) {}
Json::Json(double value) : value_(share(value)) {}
Json::Json(std::int64_t value) : value_(share(value)) {}
Json::Json(std::string_view value) : value_(share(boost::json::string(value))) {}

Json::Json(std::initializer_list<std::pair<std::string_view, Json>> members) {
  boost::json::object object;
  for (const auto& [key, member] : members) {
    if (!member.missing()) object[key] = *member.value_;
  }
  value_ = share(std::move(object));
}

Json Json::array(const std::vector<Json>& elements) {
  boost::json::array array;
  for (const Json& element : elements) array.push_back(element.missing() ? value() : *element.value_);
  return Json(share(std::move(array)));
}

Json Json::parse(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = 2100;
  options.numbers = boost::json::number_precision::precise;
  options.allow_invalid_utf16 = true;
  boost::system::error_code error;
  value parsed = boost::json::parse(text, error, {}, options);
  if (error)
    throw std::runtime_error("not JSON (" + error.message() + "): " + std::string(text.substr(0, 500)));
  return Json(share(std::move(parsed)));
}

Json Json::part(const value* inner) const {
  return inner == nullptr ? Json() : Json(std::shared_ptr<const value>(value_, inner));
}

Json Json::operator[](std::string_view key) const {
  return part(value_ && value_->is_object() ? value_->get_object().if_contains(key) : nullptr);
}

Json Json::operator[](std::size_t index) const {
  return part(value_ && value_->is_array() ? value_->get_array().if_contains(index) : nullptr);
}

std::vector<Json> Json::elements() const {
  std::vector<Json> found;
  while (!(*this)[found.size()].missing()) found.push_back((*this)[found.size()]);
  return found;
}

bool Json::is_number() const {
  return value_ && value_->is_number();
}

double Json::number() const {
  if (!is_number()) throw std::runtime_error("not a number: " + str());
  return value_->to_number<double>();
}

std::string Json::string() const {
  if (!value_ || !value_->is_string()) throw std::runtime_error("not a string: " + str());
  return std::string(value_->get_string());
}

std::string Json::str() const {
  return value_ ? boost::json::serialize(*value_) : "(missing)";
}

bool Json::operator==(const Json& other) const {
  if (is_number() && other.is_number()) return number() == other.number();
  return value_ && other.value_ ? *value_ == *other.value_ : missing() == other.missing();
}

}  // namespace sandboxd::test
