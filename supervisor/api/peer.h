#pragma once

#include <memory>
#include <unordered_map>

#include "supervisor/api/request_id.h"
#include "supervisor/io/split_text.h"
#include "supervisor/model/caller.h"
#include "supervisor/services/tools.h"

namespace sandboxd {

// The other end of a connection, as handlers see it. Each transport implements it.
class Peer : public std::enable_shared_from_this<Peer> {
 public:
  // What a request has started, and the peer has a say in.
  struct Work {
    // Says whether the error became its outcome.
    std::function<bool(Error)> stop;
    // The peer is no longer congested.
    Callback resume;
  };

  explicit Peer(Caller caller) : caller_(std::move(caller)) {}
  virtual ~Peer() = default;

  const Caller& caller() const { return caller_; }
  virtual bool is_open() const = 0;

  // Each request gets one of these. `error` is the code that a failed result holds.
  void answer(const RequestId& id, const SplitText& result, std::optional<ErrorCode> error = {});
  void reject(const RequestId& id, std::string_view message);

  // Ties work to its request until that is answered. A disconnect stops it.
  void attach(const RequestId& id, Work work) { work_[id.key] = std::move(work); }
  bool stop(const RequestId& id, Error error);

  // Whether its earlier output lies unread.
  virtual bool is_congested() const { return false; }
  // Calls back once, when it has caught up or gone. It takes the place of any earlier callback.
  void after_congestion(Callback callback) { after_congestion_ = std::move(callback); }

  // Calls to the client, which only some transports carry. `params` is a JSON object.
  virtual void notify(std::string_view /*method*/, const SplitText& /*params*/) {}
  // Gives the request's id, or nothing if the client cannot answer.
  using OnAnswer = std::function<void(ToolClient::Answer)>;
  virtual std::optional<std::string> request(std::string_view /*method*/, const SplitText& /*params*/,
                                             const OnAnswer& /*on_answer*/) {
    return std::nullopt;
  }
  virtual void forget_request(const std::string& /*id*/) {}

 protected:
  // For the requests that follow.
  void set_caller(Caller caller) { caller_ = std::move(caller); }
  void on_caught_up();
  void on_disconnected();

 private:
  virtual void send_result(const RequestId& id, const SplitText& result, std::optional<ErrorCode> error) = 0;
  virtual void send_rejection(const RequestId& id, std::string_view message) = 0;

  Caller caller_;
  std::unordered_map<std::string, Work> work_;
  Callback after_congestion_;
};

}  // namespace sandboxd
