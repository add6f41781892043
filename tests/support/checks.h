#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <doctest/doctest.h>

#include "base/result.h"

namespace sandboxd::test {

// How long a test waits for what should happen. Only a failing test waits it out.
constexpr std::chrono::seconds kPatience{40};

// Polls `holds`, and says whether it came true in time.
[[nodiscard]] bool eventually(const std::function<bool()>& holds);

// The value, or an exception that fails the test with the reason.
template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error());
  return *std::move(result);
}

std::string repeated(std::string_view piece, std::size_t times);

// "found", or else a sentence that shows both.
std::string search_for(std::string_view part, std::string_view whole);

void report_skip(std::string_view reason);

}  // namespace sandboxd::test

// For the first lines of a test. CTest shows the test as skipped, and its output gives the reason.
#define SKIP_UNLESS(condition, reason) \
  if (!(condition)) return ::sandboxd::test::report_skip(reason)

// Shows the whole text when the part is not in it.
#define CHECK_CONTAINS(whole, part) CHECK(::sandboxd::test::search_for(part, whole) == "found")
