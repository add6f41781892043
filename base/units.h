#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace sandboxd {

constexpr std::int64_t kKiB = 1024;
constexpr std::int64_t kMiB = 1024 * kKiB;
constexpr std::int64_t kGiB = 1024 * kMiB;

constexpr std::int64_t kSecondMs = 1000;
constexpr std::int64_t kMinuteMs = 60 * kSecondMs;
constexpr std::int64_t kHourMs = 60 * kMinuteMs;
constexpr std::int64_t kDayMs = 24 * kHourMs;

// Milliseconds from text such as "250ms", "1.5s" or "2h". Only zero may come without a unit.
Result<std::int64_t> parse_duration_ms(std::string_view text);

// Bytes from text such as "512MB". KB, MB and GB are powers of 1024, like KiB, MiB and GiB.
Result<std::int64_t> parse_size(std::string_view text);

// In the largest unit that loses nothing, so that parsing gives the same value back.
std::string format_duration_ms(std::int64_t milliseconds);
std::string format_size(std::int64_t bytes);

}  // namespace sandboxd
