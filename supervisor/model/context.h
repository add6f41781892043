#pragma once

#include "policy/config/config.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/log/logger.h"

namespace sandboxd {

// What most parts of the supervisor work with. All of it outlives them, and a reload changes `config` in
// place.
struct Context {
  EventLoop& loop;
  Logger& log;
  const Config& config;
};

}  // namespace sandboxd
