#pragma once

#include <cstdint>

namespace sandboxd {

// Which of the kernel's opt-in mitigations are asked for. Each includes those before it.
enum class SpectreMitigations : std::uint8_t { Off, Branches, All };

}  // namespace sandboxd
