#pragma once

#include <cstdint>

namespace sandboxd {

// Where the callbacks that V8 gives no data of their own find their objects.
constexpr std::uint32_t kGuestSlot = 0;
constexpr std::uint32_t kIntlGarbageSlot = 1;

}  // namespace sandboxd
