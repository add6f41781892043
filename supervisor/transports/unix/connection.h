#pragma once

#include "supervisor/transports/rpc/rpc_connection.h"
#include "supervisor/transports/unix/line_reader.h"

namespace sandboxd {

// One client on the Unix socket: a message on each line.
class Connection final : public RpcConnection {
 public:
  Connection(const Context& context, Descriptor socket, Caller caller);

  // For a daemon that is exiting. Every request that was sent is answered, and sending another fails, so a
  // client is never left unsure whether a job ran. Call it until the connection has closed.
  void wind_down();

 private:
  void send(const SplitText& message) override;
  void on_answered() override { close_if_done(); }
  void read_message(std::string_view& bytes) override;
  std::size_t unfinished_bytes() const override { return lines_.buffered_bytes(); }
  void drop_unfinished() override { lines_ = {}; }
  void on_end() override;
  void on_sent() override;

  void on_line(Document line);
  void close_if_done();

  LineReader lines_;
  Clock::time_point accepted_at_ = Clock::now();
  bool has_spoken_ = false;
  bool is_cut_off_ = false;
};

}  // namespace sandboxd
