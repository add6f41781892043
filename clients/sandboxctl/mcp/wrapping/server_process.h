#pragma once

#include "clients/sandboxctl/input/line_input.h"
#include "clients/sandboxctl/io/child.h"
#include "clients/sandboxctl/io/pipe_output.h"

namespace sandboxd::cli {

// A wrapped server's process, and the lines to and from it.
class ServerProcess {
 public:
  explicit ServerProcess(PipedChild child)
      : child_(std::move(child)), to_server_(child_.input.get()), from_server_(child_.output.get()) {}
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess() { end(); }

  PipeOutput& to_server() { return to_server_; }
  LineInput& from_server() { return from_server_; }

  // Asks it to exit, and does not wait. Nothing may be sent afterwards.
  void close_input() { child_.input.reset(); }
  // Ends it and what it started, within a second. Says how it ended.
  std::string end();

 private:
  PipedChild child_;
  PipeOutput to_server_;
  LineInput from_server_;
};

}  // namespace sandboxd::cli
