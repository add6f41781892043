#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "policy/config/config.h"

namespace sandboxd::test {

// Makes a call, and returns a negative number with errno set if that failed.
using Attempt = std::function<long()>;

enum class Stage : std::uint8_t { Unconfined, Template, Worker };

// Runs `attempt` in a new process, confined as far as `stage` by the functions that confine the real ones.
// Unlike those it keeps the test's descriptors, so that a call on one fails for no lack of a target.
std::string probe(Stage stage, LayerMode namespaces, const Attempt& attempt);

// What `probe` returns.
constexpr const char* kSucceeded = "succeeded";
std::string failed_with(int error);
std::string killed_by(int signal);

}  // namespace sandboxd::test
