#include "supervisor/log/record.h"

#include <array>
#include <ctime>
#include <utility>

#include "base/result.h"
#include "base/strings.h"
#include "ipc/json/text.h"
#include "ipc/json/writer.h"

namespace sandboxd {
namespace {

struct LevelNames {
  std::string_view word;
  std::string_view journal_prefix;
};

constexpr auto kLevels =
    std::to_array<LevelNames>({{"debug", "<7>"}, {"info", "<6>"}, {"warning", "<4>"}, {"error", "<3>"}});

std::string format_time(std::chrono::system_clock::time_point time) {
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
  const std::time_t seconds = milliseconds / kSecondMs;
  std::tm utc{};
  ::gmtime_r(&seconds, &utc);
  return text("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
              utc.tm_hour, utc.tm_min, utc.tm_sec, milliseconds % kSecondMs);
}

}  // namespace

LogField::LogField(std::string_view field_name, double number)
    : name(field_name), value(text("{:.3f}", number)), is_number(true) {}

std::string format_record(LogStyle style, std::chrono::system_clock::time_point time, LogLevel level,
                          std::string_view message, std::initializer_list<LogField> fields) {
  const LevelNames& names = kLevels[std::to_underlying(level)];
  std::string line(style.to_journal ? names.journal_prefix : "");
  if (style.format == LogFormat::Json) {
    JsonObject record;
    record.add("time", format_time(time)).add("level", names.word).add("message", printable(message));
    for (const LogField& field : fields) {
      if (field.value.empty()) continue;
      field.is_number ? record.add(field.name, RawJson{field.value})
                      : record.add(field.name, printable(field.value));
    }
    return line + std::move(record).str() + '\n';
  }
  if (!style.to_journal) line += text("{} {}: ", format_time(time), names.word);
  line += printable(message);
  for (const LogField& field : fields) {
    if (field.value.empty()) continue;
    const std::string shown = printable(field.value);
    line += text(" {}={}", field.name,
                 shown.find_first_of(" \"=\\") == std::string::npos ? shown : quote_json(shown));
  }
  return line += '\n';
}

}  // namespace sandboxd
