#include "ipc/json/writer.h"

#include <cmath>

#include "base/result.h"
#include "ipc/json/text.h"

namespace sandboxd {

void JsonWriter::separate() {
  if (text_.size() > 1) text_ += ',';
}

void JsonWriter::write_key(std::string_view key) {
  separate();
  append_json_string(text_, key);
  text_ += ':';
}

void JsonWriter::write(std::string_view value) {
  append_json_string(text_, value);
}

void JsonWriter::write(double value) {
  text_ += std::isfinite(value) ? text("{}", std::round(value * 1000) / 1000) : "null";
}

}  // namespace sandboxd
