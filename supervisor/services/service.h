#pragma once

#include <expected>
#include <functional>
#include <memory>

#include "ipc/frames.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/model/outcome.h"

namespace sandboxd {

// A call as the worker sent it. Nothing in it is trusted.
struct ServiceCall {
  std::uint32_t operation = 0;
  std::int64_t argument = 0;
  // The text, in the two parts that CallPart describes.
  std::string_view head;
  SharedText rest;
  JsonFacts facts;
};

struct ServiceReply {
  CallStatus status = CallStatus::Done;
  SharedText text;
  JsonFacts facts;
  // The time spent on this call itself, without its wait behind others.
  Clock::duration work{};
  // The CPU time within that.
  Clock::duration cpu{};
};

// Answers one call, once. It does nothing after that, or when the job has ended.
class Responder {
 public:
  // A reply, or the error that ends the job because none can come.
  using Handler = std::function<void(std::expected<ServiceReply, Error>)>;

  explicit Responder(std::weak_ptr<Handler> handler) : handler_(std::move(handler)) {}

  void operator()(std::expected<ServiceReply, Error> reply) const {
    if (const auto handler = handler_.lock()) (*handler)(std::move(reply));
  }
  // Any thread may ask.
  bool is_cancelled() const { return handler_.expired(); }

 private:
  std::weak_ptr<Handler> handler_;
};

// Something outside the worker that one running job may call. Calls does the counting and the limiting.
class Service {
 public:
  struct Rules {
    // The worker does nothing else until the reply has come, so it has one call open at most.
    bool blocks;
    std::int64_t max_calls;
    std::int64_t max_call_bytes;
  };

  struct Started {
    // Optional. Called if the job ends first, and gives a warning for its log.
    std::function<std::string()> cancel;
    // False for a call that only carries on what another began.
    bool is_counted = true;
  };

  virtual ~Service() = default;

  virtual Rules rules() const = 0;
  // It may respond before it returns. It fails, saying what was sent, for a call that no honest worker makes.
  virtual Result<Started> start(ServiceCall call, Responder respond) = 0;
  // Whether running the job again might repeat something. It is asked once the job has ended.
  virtual bool may_have_had_effect() const { return false; }
};

}  // namespace sandboxd
