#include <algorithm>

#include <doctest/doctest.h>

#include "ipc/json/scanner.h"
#include "supervisor/log/record.h"

namespace sandboxd {

TEST_CASE("a record has its time, level, message and fields") {
  const auto record = [](LogStyle style) {
    return format_record(style, {}, LogLevel::Warning, "job failed",
                         {{"uid", 7}, {"tenant", "a b"}, {"profile", ""}});
  };
  CHECK(record({}) == "1970-01-01T00:00:00.000Z warning: job failed uid=7 tenant=\"a b\"\n");
  CHECK(record({.to_journal = true}) == "<4>job failed uid=7 tenant=\"a b\"\n");
  CHECK(
      record({.format = LogFormat::Json}) ==
      R"({"time":"1970-01-01T00:00:00.000Z","level":"warning","message":"job failed","uid":7,"tenant":"a b"})"
      "\n");
}

TEST_CASE("no text can end a record, or reach the terminal as a control sequence") {
  const std::string forged = "x\"}\n<3>forged\r\x1b[2J\xc2\x9b\xe2\x80\xa8\xff";
  for (const LogFormat format : {LogFormat::Text, LogFormat::Json}) {
    const std::string line = format_record({format}, {}, LogLevel::Info, forged, {{"tenant", forged}});
    CHECK(std::ranges::count_if(line, [](unsigned char byte) { return byte < ' ' || byte > '~'; }) == 1);
    CHECK(line.back() == '\n');
    CHECK(check_json(line).has_value() == (format == LogFormat::Json));
  }
}

}  // namespace sandboxd
