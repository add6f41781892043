#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "base/result.h"
#include "ipc/template_messages.h"
#include "worker/bindings/host.h"
#include "worker/channel/channel.h"
#include "worker/engine/engine.h"
#include "worker/job/guest.h"
#include "worker/rewind/rewinder.h"

namespace sandboxd {

// Runs jobs in the engine: warm-up jobs in the template and in each new worker, and then the worker's real
// one, or its session's.
class Runner {
 public:
  explicit Runner(Engine& engine);

  // In the template, first of all. The profile's libraries are then loaded into guest().
  Result<> load_guest() { return guest_.load(host_); }
  Guest& guest() { return guest_; }
  // In the template: runs warm-up jobs until the runtime's code is compiled.
  // Gives a JSON object with the `globals` and `libraries` that scripts will find.
  Result<std::string> prepare(bool has_libraries);

  // Once more, as a new worker does.
  Result<> warm_up_as_worker() { return warm_up(last_warm_ups_.of_template); }

  // In a confined worker. `inherited_data_bytes` is the template's private memory, which is not the job's.
  [[noreturn]] void serve(int socket, ForkRequest request, std::int64_t inherited_data_bytes);
  [[noreturn]] void serve_and_rewind(int socket, Rewinder& rewinder, std::int64_t inherited_data_bytes);

 private:
  // A built-in job goes the way that a real one will, and its frames go nowhere. In a worker this takes the
  // page faults of copy-on-write before anyone is waiting.
  Result<> warm_up(std::string_view frames);

  [[noreturn]] void take_jobs(int socket, Rewinder::Handover last, std::int64_t inherited_data_bytes);
  [[noreturn]] void leave_job();
  Result<> begin_worker();
  Result<> limit_resources(const JobPart& job, std::int64_t inherited_data_bytes);
  Result<> run(const JobPart& job);
  Result<> start(const JobPart& job);
  Result<> await_event();
  Result<> handle_event();
  void block(std::optional<std::chrono::nanoseconds> time);

  Engine& engine_;
  v8::Isolate* isolate_;
  Channel channel_;
  Host host_;
  Guest guest_;
  // Made beforehand, so that no worker runs the code that makes them. They differ, or V8's cache would spare
  // the worker the very compilation that it should warm up.
  struct {
    std::string of_template;
    std::string of_worker;
  } last_warm_ups_;
  // Null unless this worker is rewound.
  Rewinder* rewinder_ = nullptr;
  bool has_libraries_ = false;
  std::uint32_t replies_read_ = 0;
};

// Tells the supervisor that this worker cannot run a job, through no fault of a script, and exits.
[[noreturn]] void abandon_setup(int socket, std::string_view reason);

}  // namespace sandboxd
