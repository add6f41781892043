#pragma once

#include <memory>
#include <string>

#include "base/os/descriptor.h"
#include "base/result.h"
#include "policy/config/config.h"

namespace sandboxd {

// The daemon's hold on its socket's path, given up when this is destroyed. A lock on PATH.lock settles which
// of two daemons that start together gets it.
class SocketFile {
 public:
  // Replaces a socket that a dead daemon left, and never one that answers.
  static Result<std::unique_ptr<SocketFile>> create(const Config::Socket& settings);

  explicit SocketFile(std::string path) : path_(std::move(path)) {}
  SocketFile(const SocketFile&) = delete;
  ~SocketFile();

  Descriptor take_listener() { return std::move(listener_); }

 private:
  Result<> lock();
  Result<> remove_stale_socket() const;
  Result<> listen(const std::string& group);

  std::string path_;
  Descriptor lock_;
  Descriptor listener_;
  bool is_bound_ = false;
};

}  // namespace sandboxd
