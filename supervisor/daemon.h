#pragma once

#include "policy/config/load.h"

namespace sandboxd {

enum class Audience : std::uint8_t {
  Anyone,
  // The program that started it: it says "ready" on stdout, and ends when its stdin does.
  Parent,
};

// Runs the supervisor until it is told to stop, and gives the exit status.
int run_daemon(Config config, Audience audience);

}  // namespace sandboxd
