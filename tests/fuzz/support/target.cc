#include "tests/fuzz/support/target.h"

#include <cstdio>
#include <cstdlib>
#include <random>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sandboxd::fuzz::test_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

namespace sandboxd::fuzz {

void require(bool holds, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: the requirement does not hold\n", where.file_name(), where.line());
  std::abort();
}

std::vector<Slices> slicings_of(std::string_view input) {
  std::minstd_rand random(std::hash<std::string_view>()(input));
  std::vector<Slices> slicings;
  for (const std::size_t longest : {1, 24}) {
    Slices& slices = slicings.emplace_back();
    for (std::size_t at = 0; at < input.size(); at += slices.back().size())
      slices.push_back(input.substr(at, 1 + random() % longest));
  }
  return slicings;
}

}  // namespace sandboxd::fuzz
