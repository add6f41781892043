#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace boost::json {
class value;  // NOLINT(readability-identifier-naming)
}

namespace sandboxd {

// A small message, read by Boost.JSON, or a part of one. What is missing or of another type reads as empty,
// so a reader needs no check at each step. Boost's header stays out of this one, for the compiler's sake.
class JsonValue {
 public:
  JsonValue() = default;
  // Missing if `text` is not JSON. A lone surrogate becomes U+FFFD.
  explicit JsonValue(std::string_view text);
  // The member `payload_key` is not parsed: `payload` gives it as it was written, in `text`.
  JsonValue(std::string_view text, std::string_view payload_key);

  // Empty where there is no such member.
  std::string_view payload() const { return payload_; }

  JsonValue operator[](std::string_view key) const;
  bool has(std::string_view key) const { return (*this)[key].value_ != nullptr; }

  std::optional<bool> boolean() const;
  bool is_true() const { return boolean() == true; }
  bool is_false() const { return boolean() == false; }
  bool is_null() const;
  std::optional<std::string> if_string() const;
  std::string string() const { return if_string().value_or(""); }
  std::optional<double> number() const;
  std::optional<std::int64_t> integer() const;
  std::vector<JsonValue> elements() const;
  std::vector<std::string> strings() const;
  std::vector<std::pair<std::string, JsonValue>> members() const;

  // As JSON.
  std::string str() const;

 private:
  JsonValue part(const boost::json::value* inner) const;

  std::shared_ptr<const boost::json::value> value_;
  std::string_view payload_;
};

}  // namespace sandboxd
