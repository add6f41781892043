#pragma once

#include <cstdint>

namespace sandboxd {

// Whether a layer of confinement must be there, is used where the host allows, or is left out.
enum class LayerMode : std::uint8_t { Required, Auto, Off };

}  // namespace sandboxd
