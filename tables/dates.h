#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tables/table.h"

namespace sandboxd {

constexpr std::int64_t kMicrosecondsInDay = 86'400'000'000;

// A date, perhaps with a time, as far as one cell tells.
struct WrittenDate {
  // Days since 1970 under each DateOrder in which such a day exists. 2024-01-28 and 28 Jan 2024 are the same
  // under all.
  std::array<std::optional<std::int32_t>, 3> days;
  // Microseconds since midnight, less any offset.
  std::optional<std::int64_t> time;
  bool has_offset = false;
  bool has_short_year = false;
  // 01.02.2024, which nobody writes with the month first.
  bool has_dots = false;
};

// For a trimmed cell. Nothing unless it is a date under some order, and fits a timestamp without loss.
std::optional<WrittenDate> read_date(std::string_view cell);

// The same, several times as fast, for YYYY-MM-DD alone.
std::optional<std::int32_t> read_iso_date(std::string_view cell);

}  // namespace sandboxd
