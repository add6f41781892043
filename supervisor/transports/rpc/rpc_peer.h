#pragma once

#include <unordered_set>

#include "supervisor/api/call.h"
#include "supervisor/transports/rpc/message.h"

namespace sandboxd {

// The JSON-RPC conversation with one client, whatever carries its messages: the requests that it has in
// flight, and those of the daemon's that it has yet to answer.
class RpcPeer : public Peer {
 public:
  // `config` and `methods` outlive it. `noun` is as for parse_message.
  RpcPeer(Caller caller, const Config& config, const Methods& methods, std::string_view noun)
      : Peer(std::move(caller)), config_(config), methods_(methods), noun_(noun) {}

  void notify(std::string_view method, const SplitText& params) override;
  std::optional<std::string> request(std::string_view method, const SplitText& params,
                                     const OnAnswer& on_answer) override;
  void forget_request(const std::string& id) override { awaited_.erase(id); }

 protected:
  void on_message(Document message);
  // The client will send nothing more.
  void on_input_ended();
  bool has_requests_in_flight() const { return !in_flight_.empty(); }
  // Whether nothing more is to be sent either.
  bool is_finished() const { return has_input_ended_ && in_flight_.empty(); }

 private:
  // One whole message.
  virtual void send(const SplitText& message) = 0;
  virtual void on_answered() = 0;

  void send_result(const RequestId& id, const SplitText& result, std::optional<ErrorCode> error) override;
  void send_rejection(const RequestId& id, std::string_view message) override;
  void complete(const RequestId& id, const SplitText& message);

  void handle(const Request& request);
  void handle(const Response& response);
  void handle(const Malformed& malformed);

  const Config& config_;
  const Methods& methods_;
  std::string_view noun_;
  // The keys of the requests that have no answer yet.
  std::unordered_set<std::string> in_flight_;
  std::unordered_map<std::string, OnAnswer> awaited_;
  std::uint64_t requests_made_ = 0;
  bool has_input_ended_ = false;
};

}  // namespace sandboxd
