#pragma once

#include <chrono>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

#include "policy/config/config.h"

namespace sandboxd {

// A named value beside a log message. Never code or data.
struct LogField {
  LogField(std::string_view field_name, std::string_view text) : name(field_name), value(text) {}
  LogField(std::string_view field_name, std::integral auto number)
      : name(field_name), value(std::to_string(number)), is_number(true) {}
  LogField(std::string_view field_name, double number);

  std::string_view name;
  // A field whose value is empty is left out.
  std::string value;
  bool is_number = false;
};

struct LogStyle {
  LogFormat format = LogFormat::Text;
  // The journal takes a priority from the start of the line, and keeps the time itself.
  bool to_journal = false;
};

// Exactly one line, whatever the message and fields hold.
std::string format_record(LogStyle style, std::chrono::system_clock::time_point time, LogLevel level,
                          std::string_view message, std::initializer_list<LogField> fields);

}  // namespace sandboxd
