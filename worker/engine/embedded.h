#pragma once

#include <span>
#include <string_view>

namespace sandboxd {

// A bundle of the guest's JavaScript, which guest/build.mjs puts into the program. It is ASCII, so V8 can use
// it where it lies, and it costs a worker nothing until it is run.
struct EmbeddedBundle {
  std::string_view name;
  std::string_view source;
};

std::span<const EmbeddedBundle> embedded_bundles();

}  // namespace sandboxd
