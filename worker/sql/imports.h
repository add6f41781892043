#pragma once

#include <span>
#include <string_view>

#include "base/result.h"

namespace sandboxd {

struct Import {
  std::string_view symbol;
  void* replacement;
  // Whether it is a failure if the library has no such import.
  bool is_required = false;
};

// Points a loaded library's calls of these symbols elsewhere, by rewriting its global offset table. No other
// library is affected. `address` is any address in it.
Result<> replace_imports(const void* address, std::span<const Import> imports);

}  // namespace sandboxd
