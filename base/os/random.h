#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace sandboxd {

// From the kernel's generator, which no forked process shares.
void fill_random(std::span<std::byte> bytes);

std::string random_hex(std::size_t bytes);

}  // namespace sandboxd
