#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/os/accounts.h"
#include "base/units.h"
#include "policy/layer_mode.h"
#include "policy/profiles.h"

// The protocol between the supervisor and a template, on a SOCK_SEQPACKET socket. No job's bytes travel here:
// later workers would inherit them.
//
// The supervisor asks for a worker with a packet that holds a ForkRequest. It carries the worker's end of a
// stream socket, and then the files through which it enters its cgroup. The template answers each in order,
// with Forked or ForkFailed.
namespace sandboxd {

// The template finds its socket under this number.
constexpr int kTemplateSocket = 3;

// Its only environment variable, which it clears. Without it each worker would bind the same symbols anew.
constexpr const char* kTemplateVariable = "LD_BIND_NOW=1";

constexpr std::size_t kLargestTemplatePacket = 64 * kKiB;

// The command line of sandboxd-worker.
struct TemplateArguments {
  LayerMode namespaces = LayerMode::Auto;
  Account account;
  std::vector<std::string> warmups;
  std::vector<Library> libraries;

  std::vector<std::string> format(std::string_view build) const;
  static Result<TemplateArguments> parse(const std::vector<std::string>& words, std::string_view build);
};

enum class ForkRequest : char {
  // It warms up, so that its job will be quick.
  Ahead,
  // Jobs are waiting for workers, and a warm-up would only add to the work.
  AtOnce,
  // It is rewound after each job, and takes another.
  Rewindable,
};

enum class TemplateEvent : std::int32_t {
  // Text: a JSON object with `v8`, `contents` (the names of `globals` and `libraries`), and
  // `namespacesMissing` where they are not in force.
  Ready,
  // Text: why. The template then exits.
  Failed,
  // `value` is the worker's pid.
  Forked,
  // `value` is errno.
  ForkFailed,
};

// Starts every packet from the template; text follows.
struct TemplatePacket {
  TemplateEvent event;
  std::int32_t value;
};

}  // namespace sandboxd
