#pragma once

#include <string_view>

namespace sandboxd {

// A digest of the C++ that the supervisor, the worker and the broker are built from.
std::string_view build_id();

}  // namespace sandboxd
