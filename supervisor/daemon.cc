#include "supervisor/daemon.h"

#include <sys/resource.h>

#include <array>
#include <csignal>

#include "policy/os/files.h"
#include "policy/version.h"
#include "supervisor/rpc/job_methods.h"
#include "supervisor/rpc/params.h"
#include "supervisor/rpc/server.h"
#include "supervisor/rpc/socket_file.h"
#include "supervisor/status.h"

namespace sandboxd {
namespace {

using namespace std::chrono_literals;

// How long clients have to read their last answers.
constexpr auto kFlushTime = 3s;

// What the daemon takes from the host before it starts, and gives back after it has stopped.
struct Claims {
  std::unique_ptr<SocketFile> socket;
  CgroupLayer cgroups;
  Account account;
};

Result<Claims> make_claims(const Config& config) {
  const auto account = find_user(config.confinement.user);
  if (!account) return failure("confinement.user: {}", account.error());
  auto socket = SocketFile::create(config.socket);
  RETURN_IF_FAILED(socket);
  CgroupLayer cgroups = config.confinement.cgroups == LayerMode::Off
                            ? failure("confinement.cgroups is off")
                            : CgroupTree::create(own_cgroup_layout(), config.confinement.cpu_percent);
  if (!cgroups && config.confinement.cgroups == LayerMode::Required)
    return failure("cgroups are required, but {}", cgroups.error());
  return Claims{std::move(*socket), std::move(cgroups), *account};
}

// Each worker takes a handful of descriptors, and the usual soft limit is only 1024.
void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

// Until the loop watches for them, one of these would leave the socket and the cgroups behind.
void defer_stop_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) ::sigaddset(&signals, signal);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

// Wires the parts together, and takes them from start through serving and draining to the end.
class Daemon {
 public:
  Daemon(const Config& config, Logger& log, Claims& claims, Audience audience)
      : config_(config),
        log_(log),
        claims_(claims),
        audience_(audience),
        children_(loop_),
        workers_(loop_, children_, claims.cgroups ? claims.cgroups->get() : nullptr),
        context_{loop_, children_, workers_, log, config, claims.account},
        pool_(context_, std::string(kDefaultProfile), [this] { on_pool_change(); }),
        scheduler_(context_, pool_,
                   [this](const Job& job, const Outcome& outcome) { on_outcome(job, outcome); }),
        status_(context_, claims.cgroups, pool_, scheduler_),
        server_(loop_, config, methods_, scheduler_, log),
        stop_signals_(loop_, {SIGTERM, SIGINT}, [this] { phase_ == Phase::Serving ? drain() : cut_off(); }),
        drain_deadline_(loop_, [this] { cut_off(); }),
        exit_check_(loop_, [this] { exit_when_flushed(); }) {
    add_job_methods(methods_, scheduler_, config, log);
    methods_["status"] = {Access::Anyone, [this](const Call& call, const Members& members) {
                            if (!call.rejects(Params(members).finish()))
                              call.succeed(status_.report(call.peer(), phase_ > Phase::Serving));
                          }};
  }

  int run() {
    if (audience_ == Audience::Parent)
      parent_watch_.emplace(loop_, STDIN_FILENO, [this] { read_from_parent(); });
    loop_.post([this] { pool_.renew(); });
    loop_.run();
    children_.end_all();
    return exit_status_;
  }

 private:
  enum class Phase : std::uint8_t { Starting, Serving, Draining, Flushing };

  void on_pool_change() {
    if (phase_ != Phase::Starting) return scheduler_.dispatch();
    // A daemon that has never had a worker is misconfigured, and waiting would only hide that.
    if (const auto trouble = pool_.trouble()) {
      log_.error("cannot start: " + *trouble);
      exit_status_ = 1;
      loop_.stop();
    } else if (pool_.is_settled() && std::cmp_greater_equal(pool_.warm_count(), config_.pool.warm)) {
      serve();
    }
  }

  void serve() {
    phase_ = Phase::Serving;
    for (const std::string& warning : status_.warnings()) log_.warning(warning);
    log_.info("listening",
              {{"socket", config_.socket.path}, {"version", version()}, {"v8", pool_.facts()->v8_version}});
    server_.accept_on(claims_.socket->take_listener());
    if (audience_ == Audience::Parent) std::ignore = write_all(STDOUT_FILENO, "ready\n");
  }

  void on_outcome(const Job& job, const Outcome& outcome) {
    const Error* error = outcome.error ? &*outcome.error : nullptr;
    const bool is_ours = error != nullptr && error->is_system_error();
    const LogLevel level = is_ours ? LogLevel::Error : error != nullptr ? LogLevel::Warning : LogLevel::Info;
    if (log_.shows(level)) {
      // A user error's message is the script's own, and may hold its data.
      log_.write(level, error != nullptr ? "job failed" : "job done",
                 {{"jobId", job.id},
                  {"code", error != nullptr ? kind_of(error->code).name : ""},
                  {"reason", is_ours ? error->message : ""},
                  {"uid", job.owner.uid},
                  {"tenant", job.request.tenant},
                  {"profile", job.request.profile},
                  {"wallMs", outcome.stats.wall_ms}});
    }
    if (phase_ == Phase::Draining && scheduler_.jobs().empty()) flush();
  }

  void read_from_parent() {
    std::array<char, 256> ignored;
    if (::read(STDIN_FILENO, ignored.data(), ignored.size()) > 0) return;
    parent_watch_.reset();
    loop_.stop();
  }

  void drain() {
    phase_ = Phase::Draining;
    log_.info("draining", {{"jobs", scheduler_.jobs().size()}});
    scheduler_.refuse_new_jobs("The daemon is draining, and takes no new jobs.");
    drain_deadline_.set(std::chrono::milliseconds(config_.pool.drain_timeout_ms));
    if (scheduler_.jobs().empty()) flush();
  }

  void cut_off() {
    if (phase_ != Phase::Draining) return loop_.stop();
    scheduler_.stop_all({ErrorCode::Unavailable,
                         "The daemon was draining, and cut the job off at the end of its grace period."});
  }

  void flush() {
    phase_ = Phase::Flushing;
    drain_deadline_.set(kFlushTime);
    exit_check_.set(Clock::duration());
  }

  void exit_when_flushed() { server_.has_unsent_output() ? exit_check_.set(5ms) : loop_.stop(); }

  const Config& config_;
  Logger& log_;
  Claims& claims_;
  Audience audience_;
  Phase phase_ = Phase::Starting;
  int exit_status_ = 0;
  EventLoop loop_;
  Children children_;
  Workers workers_;
  PoolContext context_;
  Pool pool_;
  Scheduler scheduler_;
  Status status_;
  Methods methods_;
  Server server_;
  SignalWatch stop_signals_;
  std::optional<ReadWatch> parent_watch_;
  Timer drain_deadline_;
  Timer exit_check_;
};

}  // namespace

int run_daemon(Config config, Audience audience) {
  ::signal(SIGPIPE, SIG_IGN);
  defer_stop_signals();
  raise_descriptor_limit();
  Logger log(config.log);
  int status = 1;
  if (auto claims = make_claims(config)) {
    status = Daemon(config, log, *claims, audience).run();
    log.info("stopped");
  } else {
    log.error("cannot start: " + claims.error());
  }
  if (audience == Audience::Parent) ::rmdir(parent_folder(config.socket.path).c_str());
  return status;
}

}  // namespace sandboxd
