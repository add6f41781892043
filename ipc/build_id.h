#pragma once

#include <string_view>

namespace sandboxd {

// A digest of the C++ that the supervisor and the worker are built from.
std::string_view build_id();

}  // namespace sandboxd
