#include "ipc/json/writer.h"

#include <algorithm>
#include <cmath>

#include "base/result.h"
#include "base/strings.h"

namespace sandboxd {

void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto is_plain = [](unsigned char code) {
    return code >= ' ' && code < 0x80 && code != '"' && code != '\\';
  };
  out += '"';
  for (std::size_t taken = 0; !text.empty(); text.remove_prefix(std::max<std::size_t>(taken, 1))) {
    const auto code = static_cast<unsigned char>(text[0]);
    taken =
        code < 0x80 ? std::ranges::find_if_not(text, is_plain) - text.begin() : utf8_character_length(text);
    if (taken > 0 || code >= 0x80) {
      out += taken > 0 ? text.substr(0, taken) : "\uFFFD";
    } else if (kEscaped.contains(text[0])) {
      out += {'\\', kLetters[kEscaped.find(text[0])]};
    } else {
      out += {'\\', 'u', '0', '0', kDigits[code / 16], kDigits[code % 16]};
    }
  }
  out += '"';
}

std::string quote_json(std::string_view text) {
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

void JsonWriter::separate() {
  if (text_.size() > 1) text_ += ',';
}

void JsonWriter::write_key(std::string_view key) {
  separate();
  append_json_string(text_, key);
  text_ += ':';
}

void JsonWriter::write_contents(const JsonWriter& other) {
  if (other.text_.size() > 1) separate();
  text_.append(other.text_, 1);
}

void JsonWriter::write(std::string_view value) {
  append_json_string(text_, value);
}

void JsonWriter::write(double value) {
  text_ += std::isfinite(value) ? text("{}", std::round(value * 1000) / 1000) : "null";
}

}  // namespace sandboxd
