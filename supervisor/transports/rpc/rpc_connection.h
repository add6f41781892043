#pragma once

#include "supervisor/transports/buffer_account.h"
#include "supervisor/transports/link.h"
#include "supervisor/transports/rpc/rpc_peer.h"

namespace sandboxd {

// A JSON-RPC client on a byte stream: its turns on the loop, its back-pressure and its account of buffers. A
// subclass says how messages are framed.
class RpcConnection : public RpcPeer, protected Link::Reader {
 public:
  struct Context {
    EventLoop& loop;
    const Config& config;
    const Methods& methods;
    BufferAccount& buffers;
    // The connection must stay alive until the present callback has returned.
    std::function<void(RpcConnection&)> on_closed;
  };

  // Its jobs are aborted.
  void close();

  bool is_congested() const override { return is_congested_; }
  bool is_open() const override { return is_open_; }

 protected:
  // `context` outlives it.
  RpcConnection(const Context& context, Transport transport, Caller caller);

  void attach_link(std::unique_ptr<Link> link);
  Link& link() const { return *link_; }
  const Config& config() const { return context_.config; }

  void write(std::span<const SharedText> pieces);
  void account_for_buffers();

  void on_bytes(std::string_view bytes) override;
  void on_sent() override;

 private:
  // Consumes `bytes` up to the end of one message at most, and handles it.
  virtual void read_message(std::string_view& bytes) = 0;
  // Whether read_message has work left even without more bytes.
  virtual bool has_backlog() const { return false; }
  virtual std::size_t unfinished_bytes() const = 0;
  virtual void drop_unfinished() = 0;

  void take_turn(std::string_view bytes);
  void resume_input();

  const Context& context_;
  BufferAccount::Entry buffers_;
  std::unique_ptr<Link> link_;
  // The rest of a slice that was read, while it waits for its turn.
  std::string unhandled_;
  Timer next_turn_;
  bool is_open_ = true;
  bool is_congested_ = false;
};

// Why a caller may not add one to the `open` connections that it has, if that is so.
std::optional<std::string> too_many_connections(std::int64_t open, const Config& config);

}  // namespace sandboxd
