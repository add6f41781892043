#pragma once

// toml++, with the same options in every file that uses it.
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
// clang-tidy cannot read GCC's intrinsics.
#define TOML_ENABLE_SIMD 0
#include <toml++/toml.h>
