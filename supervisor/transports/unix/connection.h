#pragma once

#include "supervisor/io/stream.h"
#include "supervisor/transports/buffer_account.h"
#include "supervisor/transports/rpc/rpc_peer.h"
#include "supervisor/transports/unix/line_reader.h"

namespace sandboxd {

// One client on the Unix socket: a message on each line.
class Connection final : public RpcPeer {
 public:
  struct Context {
    EventLoop& loop;
    const Config& config;
    const Methods& methods;
    BufferAccount& buffers;
    // The connection must stay alive until the present callback has returned.
    std::function<void(Connection&)> on_closed;
  };

  // `context` outlives it.
  Connection(const Context& context, Descriptor socket, Caller caller);

  // Its jobs are aborted.
  void close();
  // For a daemon that is exiting. Every request that was sent is answered, and sending another fails, so a
  // client is never left unsure whether a job ran. Call it until the connection has closed.
  void wind_down();

  bool is_congested() const override { return is_congested_; }
  bool is_open() const override { return stream_.has_value(); }

 private:
  void send(const SplitText& line) override;
  void on_answered() override { close_if_done(); }

  void on_bytes(std::string_view bytes);
  void resume_input();
  void on_end();
  void on_sent();
  void on_line(Document line);
  void account_for_buffers();
  void close_if_done();

  const Context& context_;
  BufferAccount::Entry buffers_;
  std::optional<Stream> stream_;
  LineReader lines_;
  // The rest of a slice that was read, while it waits for its turn.
  std::string unhandled_;
  Timer next_turn_;
  Clock::time_point accepted_at_ = Clock::now();
  bool has_spoken_ = false;
  bool is_cut_off_ = false;
  bool is_congested_ = false;
};

}  // namespace sandboxd
