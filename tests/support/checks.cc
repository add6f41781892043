#include "tests/support/checks.h"

#include <cstdio>
#include <thread>

namespace sandboxd::test {

bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(3));
  }
  return true;
}

std::string repeated(std::string_view piece, std::size_t times) {
  std::string whole;
  whole.reserve(piece.size() * times);
  while (times-- > 0) whole += piece;
  return whole;
}

std::string search_for(std::string_view part, std::string_view whole) {
  return whole.contains(part) ? "found" : text("\"{}\" is not in: {}", part, whole.substr(0, 4000));
}

void report_skip(std::string_view reason) {
  std::puts(text("TEST SKIPPED: {}", reason).c_str());
}

}  // namespace sandboxd::test
