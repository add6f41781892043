#include "supervisor/daemon/lifecycle.h"

#include <array>
#include <csignal>

#include "base/os/files.h"
#include "base/strings.h"
#include "base/version.h"

namespace sandboxd {
namespace {

using namespace std::chrono_literals;

// How long clients have to read their last answers.
constexpr auto kFinishingTime = 3s;

constexpr const char* kDrainingReason = "The daemon is draining, and takes no new jobs.";

}  // namespace

void defer_lifecycle_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Lifecycle::Lifecycle(const PoolContext& context, LiveConfig& config, Pools& pools, Scheduler& scheduler,
                     Audience audience)
    : loop_(context.loop),
      config_(config),
      log_(context.log),
      pools_(pools),
      scheduler_(scheduler),
      audience_(audience),
      reloader_(context, config, pools, [this] { scheduler_.dispatch(); }),
      service_manager_(loop_),
      stop_signals_(loop_, {SIGTERM, SIGINT}, [this] { on_stop_signal(); }),
      reload_signal_(loop_, {SIGHUP}, [this] { reload([](const Control::ConfigResult&) {}); }),
      grace_(loop_, [this] { on_grace_spent(); }),
      finish_check_(loop_, [this] { exit_when_finished(); }) {}

int Lifecycle::run() {
  if (audience_ == Audience::Parent)
    parent_watch_.emplace(loop_, STDIN_FILENO, [this] { read_from_parent(); });
  loop_.post([this] { pools_.follow_config(); });
  loop_.run();
  return exit_status_;
}

void Lifecycle::on_pool_change() {
  if (phase_ != Phase::Starting) return scheduler_.dispatch();
  const Pool& pool = pools_.standard();
  // A daemon that has never had a worker is misconfigured, and waiting would only hide that.
  if (const auto trouble = pool.trouble()) {
    log_.error("cannot start: " + *trouble);
    service_manager_.notify("STATUS=" + printable(*trouble));
    exit_status_ = 1;
    loop_.stop();
  } else if (pool.is_full()) {
    serve();
  }
}

void Lifecycle::serve() {
  phase_ = Phase::Serving;
  for (const Frontend& frontend : frontends_) frontend.open();
  log_.info("listening", {{"socket", config_.current().socket.path},
                          {"version", version()},
                          {"v8", pools_.standard().facts()->v8_version}});
  service_manager_.notify("READY=1\nSTATUS=Serving");
  if (audience_ == Audience::Parent) std::ignore = write_all(STDOUT_FILENO, "ready\n");
  // A private daemon is there for a few jobs, which should not share its cores with other profiles' trials.
  if (audience_ == Audience::Anyone) reloader_.survey();
}

void Lifecycle::reload(Reloader::Done done) {
  if (is_serving()) service_manager_.notify("RELOADING=1");
  reloader_.reload([this, done = std::move(done)](const Control::ConfigResult& need_restart) {
    if (!need_restart) {
      const Error& error = need_restart.error();
      log_.error(error.code == ErrorCode::InvalidConfig
                     ? "the configuration was not reloaded, and the old one stays"
                     : "reloaded, but a profile is broken",
                 {{"reason", error.message}});
    } else if (!need_restart->empty()) {
      log_.warning("reloaded, but some keys wait for the next start", {{"keys", join(*need_restart, ",")}});
    } else {
      log_.info("reloaded");
    }
    if (is_serving()) service_manager_.notify("READY=1");
    done(need_restart);
  });
}

void Lifecycle::drain(std::function<void(bool)> done) {
  if (phase_ == Phase::Serving) {
    phase_ = Phase::Drained;
    log_.info("draining until resumed", {{"jobs", scheduler_.jobs().size()}});
    service_manager_.notify("STATUS=Draining");
    scheduler_.refuse_new_jobs(kDrainingReason);
  }
  awaiting_drain_.push_back(std::move(done));
  on_outcome();
}

bool Lifecycle::resume() {
  if (phase_ == Phase::Drained) {
    phase_ = Phase::Serving;
    log_.info("resumed");
    service_manager_.notify("STATUS=Serving");
    scheduler_.refuse_new_jobs(std::nullopt);
    report_drained(false);
  }
  return phase_ == Phase::Serving;
}

void Lifecycle::report_drained(bool is_idle) {
  for (const auto& done : std::exchange(awaiting_drain_, {})) done(is_idle);
}

void Lifecycle::on_outcome() {
  if (!is_draining() || !scheduler_.jobs().empty()) return;
  report_drained(true);
  if (phase_ != Phase::Stopping) return;
  phase_ = Phase::Finishing;
  grace_.set(kFinishingTime);
  finish_check_.set(Clock::duration());
}

// A second signal cuts the grace period short.
void Lifecycle::on_stop_signal() {
  if (!is_serving()) return on_grace_spent();
  phase_ = Phase::Stopping;
  log_.info("draining", {{"jobs", scheduler_.jobs().size()}});
  const std::chrono::milliseconds grace(config_.current().pool.drain_timeout_ms);
  // So that systemd's own patience need not be kept in step with pool.drain_timeout.
  service_manager_.notify(text("STOPPING=1\nSTATUS=Draining\nEXTEND_TIMEOUT_USEC={}",
                               std::chrono::microseconds(grace + 15s).count()));
  scheduler_.refuse_new_jobs(kDrainingReason);
  for (const Frontend& frontend : frontends_) frontend.on_stopping();
  grace_.set(grace);
  on_outcome();
}

void Lifecycle::on_grace_spent() {
  if (phase_ != Phase::Stopping) return loop_.stop();
  scheduler_.stop_all({ErrorCode::Unavailable,
                       "The daemon was draining, and cut the job off at the end of its grace period."});
}

void Lifecycle::exit_when_finished() {
  bool is_finished = true;
  for (const Frontend& frontend : frontends_) is_finished = frontend.finish() && is_finished;
  is_finished ? loop_.stop() : finish_check_.set(2ms);
}

void Lifecycle::read_from_parent() {
  std::array<char, 256> ignored;
  if (::read(STDIN_FILENO, ignored.data(), ignored.size()) > 0) return;
  parent_watch_.reset();
  loop_.stop();
}

}  // namespace sandboxd
