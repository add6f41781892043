#include "base/units.h"

#include <doctest/doctest.h>

namespace sandboxd {

TEST_CASE("durations and sizes are read with their units") {
  CHECK(parse_duration_ms("250ms") == 250);
  CHECK(parse_duration_ms("1.5s") == 1500);
  CHECK(parse_duration_ms(" 2 h ") == 2 * kHourMs);
  CHECK(parse_duration_ms("0") == 0);
  CHECK(parse_size("512MB") == 512 * kMiB);
  CHECK(parse_size("1gib") == kGiB);
}

TEST_CASE("a quantity without a unit, or with a wrong one, is refused") {
  for (const char* written :
       {"5", "", "s", "-1s", "5MB", "1e3s", "nan s", "inf s", "99999999999999999999d"}) {
    CAPTURE(written);
    CHECK_FALSE(parse_duration_ms(written));
  }
  CHECK(parse_size("128").error().contains("such as 128MB"));
}

TEST_CASE("a formatted quantity reads back as itself") {
  for (const std::int64_t value : {std::int64_t{0}, std::int64_t{1}, std::int64_t{1536}, kHourMs, 3 * kGiB}) {
    CHECK(parse_duration_ms(format_duration_ms(value)) == value);
    CHECK(parse_size(format_size(value)) == value);
  }
  CHECK(format_duration_ms(90 * kSecondMs) == "90s");
  CHECK(format_size(200 * kKiB) == "200KB");
}

}  // namespace sandboxd
