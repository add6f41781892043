#include "base/units.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/strings.h"

namespace sandboxd {
namespace {

struct Unit {
  const char* name;
  std::int64_t factor;
};

// Largest first. Of two names for one factor, the first is the one that is printed.
constexpr auto kDurations = std::to_array<Unit>(
    {{"d", kDayMs}, {"h", kHourMs}, {"m", kMinuteMs}, {"min", kMinuteMs}, {"s", kSecondMs}, {"ms", 1}});
constexpr auto kSizes = std::to_array<Unit>({{"GB", kGiB},
                                             {"GiB", kGiB},
                                             {"G", kGiB},
                                             {"MB", kMiB},
                                             {"MiB", kMiB},
                                             {"M", kMiB},
                                             {"KB", kKiB},
                                             {"KiB", kKiB},
                                             {"K", kKiB},
                                             {"B", 1}});

std::optional<std::int64_t> parse_quantity(std::string_view written, std::span<const Unit> units) {
  constexpr double kLargestExact = 0x1p53;
  written = trim(written);
  double amount = 0;
  const auto [end, error] = std::from_chars(written.begin(), written.end(), amount, std::chars_format::fixed);
  if (error != std::errc() || !(amount >= 0)) return std::nullopt;
  const std::string name(trim({end, written.end()}));
  if (name.empty() && amount == 0) return 0;
  const auto unit =
      std::ranges::find_if(units, [&](Unit it) { return strcasecmp(it.name, name.c_str()) == 0; });
  if (unit == units.end()) return std::nullopt;
  const double total = amount * static_cast<double>(unit->factor);
  if (total > kLargestExact) return std::nullopt;
  return std::llround(total);
}

std::string format_quantity(std::int64_t value, std::span<const Unit> units) {
  if (value == 0) return "0";
  const auto unit = std::ranges::find_if(units, [value](Unit it) { return value % it.factor == 0; });
  return text("{}{}", value / unit->factor, unit->name);
}

}  // namespace

Result<std::int64_t> parse_duration_ms(std::string_view text) {
  if (const auto value = parse_quantity(text, kDurations)) return *value;
  return failure("\"{}\" is not a duration: write a number and a unit (ms, s, m, h, d), such as 5s",
                 printable(text));
}

Result<std::int64_t> parse_size(std::string_view text) {
  if (const auto value = parse_quantity(text, kSizes)) return *value;
  return failure("\"{}\" is not a size: write a number and a unit (B, KB, MB, GB), such as 128MB",
                 printable(text));
}

std::string format_duration_ms(std::int64_t milliseconds) {
  return format_quantity(milliseconds, kDurations);
}

std::string format_size(std::int64_t bytes) {
  return format_quantity(bytes, kSizes);
}

}  // namespace sandboxd
