#pragma once

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <string_view>
#include <vector>

// libFuzzer's entry point, which calls test_input.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace sandboxd::fuzz {

// Each target defines it.
void test_input(std::string_view input);

// Aborts, naming the caller's line, unless `holds`.
void require(bool holds, std::source_location where = std::source_location::current());

using Slices = std::vector<std::string_view>;

// Ways in which a socket might deliver `input`: a byte at a time, and in pieces whose sizes its hash chooses.
std::vector<Slices> slicings_of(std::string_view input);

}  // namespace sandboxd::fuzz
