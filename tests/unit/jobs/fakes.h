#pragma once

#include <csignal>
#include <deque>

#include "policy/config/load.h"
#include "supervisor/jobs/scheduler.h"
#include "supervisor/records/metrics/recent.h"
#include "supervisor/workspace/workspaces.h"
#include "tests/support/checks.h"

namespace sandboxd::test {

// A worker that is no process: a test reads what it was sent, and speaks for it.
class FakeWorker final : public Worker {
 public:
  template <typename Part>
  void say(FrameKind kind, const Part& part, const std::string& content = {}) {
    const Frame frame{.kind = kind, .job = job_, .part = std::string(bytes_of(part)), .text = content};
    REQUIRE(listener != nullptr);
    const auto largest = listener->permit(frame);
    if (largest && std::ssize(content) <= *largest) return listener->on_frame(frame);
    kill(DeathCause::Violation);
    listener->on_broken_protocol("a frame that was not permitted");
  }
  void wait(const WaitingPart& part = {}) { say(FrameKind::Waiting, part); }
  void give_value(const std::string& json) { say(FrameKind::Value, Usage{}, json); }
  void call_tool(std::uint32_t number) { say(FrameKind::Call, CallPart{ServiceKind::Tools, number}, "[]"); }
  void die(const Death& death = {.exit = {.signal = SIGKILL}}) {
    std::exchange(listener, nullptr)->on_death(death);
  }

  std::uint32_t begin_job() override { return ++job_; }
  void send(std::initializer_list<SharedText> pieces) override {
    received.push_back(from_bytes<FrameHeader>(pieces.begin()->view()));
  }
  std::uint64_t sent_bytes() const override { return 0; }
  std::size_t unsent_bytes() const override { return 0; }
  void set_reading(bool wanted) override { is_reading = wanted; }
  void kill(DeathCause cause) override { killed_for = killed_for.value_or(cause); }
  std::optional<std::int64_t> park() override {
    is_parked = true;
    return measured_bytes;
  }
  void set_suspended(bool wanted) override { is_suspended = wanted; }
  std::optional<std::int64_t> held_bytes() const override { return measured_bytes; }
  void unpark() override { is_parked = false; }
  Result<> cap_memory(std::int64_t /*memory_mb*/, std::int64_t /*input_bytes*/) override { return {}; }
  bool is_sleeping() const override { return false; }
  pid_t pid() const override { return 1; }
  std::optional<std::int64_t> cpu_us() const override { return used_cpu_us; }
  std::int64_t ready_rss_kb() const override { return 0; }

  WorkerListener* listener = nullptr;
  std::vector<FrameHeader> received;
  std::optional<DeathCause> killed_for;
  std::int64_t used_cpu_us = 0;
  bool is_reading = true;
  std::optional<std::int64_t> measured_bytes = 2 * kMiB;
  bool is_parked = false;
  bool is_suspended = false;
  bool is_retired = false;

 private:
  void set_listener(WorkerListener* next, WorkerState /*state*/) override { listener = next; }
  void retire() override { is_retired = true; }

  std::uint32_t job_ = 0;
};

// Every profile has the same supply.
class FakeSource final : public WorkerSource {
 public:
  Supply supply(std::string_view /*profile*/, WorkerKind /*kind*/) const override { return state; }
  Clock::time_point renewed_at(std::string_view /*profile*/) const override { return renewal; }
  bool is_any_down() const override { return state == Supply::Down; }
  Error trouble(std::string_view /*profile*/) const override { return {ErrorCode::Unavailable, "down"}; }
  Lease take(std::string_view /*profile*/, WorkerKind kind) override {
    kinds.push_back(kind);
    return Lease(taken.emplace_back(std::make_shared<FakeWorker>()));
  }
  void set_demand(const Demand& wanted) override { demand = wanted; }

  Supply state = Supply::Warm;
  std::vector<std::shared_ptr<FakeWorker>> taken;
  std::vector<WorkerKind> kinds;
  Demand demand;
  Clock::time_point renewal;
};

// It does no work: a test answers for it.
class FakeWorkspace final : public Workspace {
 public:
  void run(Work /*work*/, Done done) override { asked.push_back(std::move(done)); }

  std::vector<Done> asked;
};

// What one job's client has heard.
struct Heard {
  std::string id;
  std::vector<Outcome> outcomes;
  std::vector<std::function<void(ToolClient::Answer)>> tool_calls;
  int cancelled_calls = 0;
  bool is_congested = false;

  std::string_view code() const { return outcomes.empty() ? "none yet" : code_of(outcomes.back()); }
  void answer(std::size_t call) const {
    tool_calls.at(call)({ToolClient::Answer::Kind::Value, {SharedText("1")}});
  }
};

class FakeClient final : public JobClient {
 public:
  explicit FakeClient(Heard& heard) : heard_(heard) {}

  void on_outcome(const Outcome& outcome) override { heard_.outcomes.push_back(outcome); }
  bool is_congested() const override { return heard_.is_congested; }
  void on_event(const SplitText& /*members*/) override {}
  Callback call_tool(std::string_view /*name*/, const SharedText& /*arguments*/,
                     std::function<void(Answer)> on_answer) override {
    heard_.tool_calls.push_back(std::move(on_answer));
    return [this] { ++heard_.cancelled_calls; };
  }
  Callback ask_approval(std::string_view name, const SharedText& arguments,
                        std::function<void(Answer)> on_answer) override {
    return call_tool(name, arguments, std::move(on_answer));
  }

 private:
  Heard& heard_;
};

// The real job core, between fake clients and fake workers.
class JobCore {
 public:
  explicit JobCore(const std::vector<std::string>& assignments = {}) : config(configure(assignments)) {}

  Heard& submit(JobRequest request = {}, bool is_congested = false, uid_t uid = 1) {
    Heard& heard = heard_.emplace_back(Heard{.id = scheduler.new_job_id(), .is_congested = is_congested});
    request.code = SharedText(R"("1")");
    request.tools = {"tool"};
    scheduler.submit(heard.id, Caller::user(uid), std::move(request), std::make_unique<FakeClient>(heard),
                     workspace);
    return heard;
  }

  // In the order in which jobs took them.
  FakeWorker& worker(std::size_t index) const { return *source.taken.at(index); }

  [[nodiscard]] bool run_until(const std::function<bool()>& holds) {
    return eventually([&] {
      loop.post([this] { loop.stop(); });
      loop.run();
      return holds();
    });
  }

  Config config;
  EventLoop loop;
  Logger log{config.log};
  Context context{loop, log, config};
  FakeSource source;
  std::shared_ptr<FakeWorkspace> workspace = std::make_shared<FakeWorkspace>();
  Sessions sessions{context};
  Scheduler scheduler{context, source, sessions, [](const Job&, const Outcome&) {}};

 private:
  static Config configure(const std::vector<std::string>& assignments) {
    std::vector<Setting> settings;
    settings.reserve(assignments.size());
    for (const std::string& assignment : assignments) settings.push_back(must(parse_assignment(assignment)));
    return must(make_config(settings, {.cores = 2, .memory_bytes = 16 * kGiB}));
  }

  std::deque<Heard> heard_;
};

}  // namespace sandboxd::test
