#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sandboxd {

// Appends `text` as a JSON string. Malformed UTF-8 becomes U+FFFD.
void append_json_string(std::string& out, std::string_view text);
std::string quote_json(std::string_view text);

// Text that is JSON already, and is written as it stands.
struct RawJson {
  std::string_view text;
};

// Builds the text of an object or array on one line, around values that stay raw text.
class JsonWriter {
 public:
  // The finished text.
  std::string str() const& { return text_ + closer_; }
  std::string str() && { return std::move(text_ += closer_); }

 protected:
  JsonWriter(char opener, char closer) : text_(1, opener), closer_(closer) {}

  void separate();
  void write_key(std::string_view key);
  void write_contents(const JsonWriter& other);

  void write(std::string_view value);
  void write(const char* value) { write(std::string_view(value)); }
  void write(RawJson value) { text_ += value.text; }
  void write(const JsonWriter& nested) { (text_ += nested.text_) += nested.closer_; }
  void write(std::nullptr_t) { text_ += "null"; }
  void write(bool value) { text_ += value ? "true" : "false"; }
  // To three decimals, which is a microsecond or a kilobyte.
  void write(double value);
  void write(std::integral auto value) { text_ += std::to_string(value); }
  template <typename T>
  void write(const std::optional<T>& value) {
    value ? write(*value) : write(nullptr);
  }

  std::string text_;

 private:
  char closer_;
};

class JsonObject : public JsonWriter {
 public:
  JsonObject() : JsonWriter('{', '}') {}

  template <typename T>
  JsonObject& add(std::string_view key, const T& value) {
    write_key(key);
    write(value);
    return *this;
  }

  // Leaves the member out where there is no value.
  template <typename T>
  JsonObject& add_present(std::string_view key, const std::optional<T>& value) {
    return value ? add(key, *value) : *this;
  }

  JsonObject& add_members(const JsonObject& other) {
    write_contents(other);
    return *this;
  }

  // The text up to the value of one more member. It lets a large value be sent without a copy.
  std::string up_to(std::string_view key) {
    write_key(key);
    return std::move(text_);
  }
};

class JsonArray : public JsonWriter {
 public:
  JsonArray() : JsonWriter('[', ']') {}

  template <typename T>
  JsonArray& add(const T& value) {
    separate();
    write(value);
    return *this;
  }

  template <typename Range>
  static JsonArray of(const Range& values) {
    JsonArray array;
    for (const auto& value : values) array.add(value);
    return array;
  }
};

}  // namespace sandboxd
