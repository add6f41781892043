#pragma once

#include <string>
#include <vector>

// Built-in jobs, each as the frames that the supervisor would send. The round makes the code new to V8, so
// that it is compiled rather than found in a cache.
namespace sandboxd {

// The commonest job: a function over a little data.
std::string function_warm_up(int round);

// A job with no value ends in the event loop, which one with a value may never enter.
std::string valueless_warm_up(int round);

// One job for each other way through the runtime: the parsers, the encoder, tools and errors.
std::vector<std::string> varied_warm_ups(int round);

}  // namespace sandboxd
