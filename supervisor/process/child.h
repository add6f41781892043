#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/units.h"
#include "supervisor/io/stream.h"
#include "supervisor/process/children.h"

namespace sandboxd {

// A helper program that talks in packets on a SOCK_SEQPACKET socket. Destroying this kills it.
class Child {
 public:
  struct Handlers {
    Callback on_ready;
    // The last call. The reason is a predicate, such as "exited with status 1".
    std::function<void(const std::string& reason)> on_lost;
  };

  // How the program expects to be started and spoken to.
  struct Convention {
    int socket_number;
    // NAME=VALUE, and all that its environment holds.
    const char* variable;
  };

  Child(EventLoop& loop, Children& children, Convention convention);
  Child(const Child&) = delete;
  virtual ~Child();

  // `command` is the program and its arguments.
  Result<> start(const std::vector<std::string>& command, std::chrono::milliseconds patience,
                 Handlers handlers);
  // For a new owner. Not from within a handler.
  void set_handlers(Handlers handlers) { handlers_ = std::move(handlers); }
  // Kills it, and has on_lost give this reason.
  void give_up(const std::string& reason);

  pid_t pid() const { return pid_; }
  bool is_ready() const { return is_ready_; }

 protected:
  static constexpr std::size_t kLargestPacket = 64 * kKiB;

  int socket() const { return socket_.get(); }
  void report_ready();

 private:
  virtual void on_packet(std::string_view packet) = 0;
  // After its last packet, and before on_lost.
  virtual void on_gone() = 0;

  bool read_packet();
  void on_exit(const Exit& exit);

  EventLoop& loop_;
  Children& children_;
  Convention convention_;
  Handlers handlers_;
  Descriptor socket_;
  std::optional<ReadWatch> watch_;
  std::optional<Stream> output_;
  Timer start_deadline_;
  pid_t pid_ = 0;
  bool is_ready_ = false;
  std::string reason_;
  std::string last_output_;
};

}  // namespace sandboxd
