#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

namespace boost::json {
class value;  // NOLINT(readability-identifier-naming)
}

namespace sandboxd::test {

// An immutable JSON value, read by Boost.JSON rather than by the parser under test. A member that is not
// there is "missing", which equals no JSON value, so `outcome["error"]["code"] == "MEMORY"` is always safe.
class Json {
 public:
  Json() = default;
  Json(std::nullptr_t);
  Json(bool value);
  Json(double value);
  Json(std::int64_t value);
  Json(std::integral auto value) : Json(static_cast<std::int64_t>(value)) {}
  Json(std::string_view value);
  Json(const char* value) : Json(std::string_view(value)) {}
  Json(const std::string& value) : Json(std::string_view(value)) {}
  // An object. Missing members are left out.
  Json(std::initializer_list<std::pair<std::string_view, Json>> members);

  static Json array(const std::vector<Json>& elements);
  // A lone surrogate becomes U+FFFD.
  static Json parse(std::string_view text);

  Json operator[](std::string_view key) const;
  Json operator[](std::size_t index) const;
  // None unless this is an array.
  std::vector<Json> elements() const;

  bool missing() const { return !value_; }
  bool is_number() const;
  // Each throws for a value of another kind.
  double number() const;
  std::int64_t integer() const { return static_cast<std::int64_t>(number()); }
  std::string string() const;

  // As JSON text.
  std::string str() const;

  bool operator==(const Json& other) const;

 private:
  explicit Json(std::shared_ptr<const boost::json::value> value) : value_(std::move(value)) {}
  Json part(const boost::json::value* inner) const;

  std::shared_ptr<const boost::json::value> value_;
};

inline Json operator""_json(const char* text, std::size_t size) {
  return Json::parse({text, size});
}

}  // namespace sandboxd::test

template <>
struct doctest::StringMaker<sandboxd::test::Json> {
  static String convert(const sandboxd::test::Json& value) { return value.str().substr(0, 2000).c_str(); }
};
