#pragma once

#include <string_view>

namespace sandboxd {

std::string_view version();

}  // namespace sandboxd
