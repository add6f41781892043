// Takes libFuzzer's place in an ordinary build: runs a target on every prefix of each file in a folder.

#include <cstdio>

#include "base/os/files.h"
#include "tests/fuzz/support/target.h"

int main(int count, char** values) {
  using namespace sandboxd;
  fuzz::require(count == 2);
  const auto names = list_folder(values[1]);
  fuzz::require(names && !names->empty());
  for (const std::string& name : *names) {
    std::fprintf(stderr, "%s\n", name.c_str());
    const std::string seed = read_file(text("{}/{}", values[1], name)).value();
    // A copy, so that AddressSanitizer sees a read past the end.
    for (auto end = seed.end(); end != seed.begin(); --end) {
      const std::vector<std::uint8_t> prefix(seed.begin(), end);
      LLVMFuzzerTestOneInput(prefix.data(), prefix.size());
    }
  }
}
