#include "supervisor/daemon/daemon.h"

#include <sys/resource.h>

#include <csignal>

#include "base/os/files.h"
#include "policy/config/references.h"
#include "supervisor/api/admin_methods.h"
#include "supervisor/api/describe.h"
#include "supervisor/api/file_methods.h"
#include "supervisor/api/history_methods.h"
#include "supervisor/api/job_methods.h"
#include "supervisor/api/session_methods.h"
#include "supervisor/daemon/heap_trimmer.h"
#include "supervisor/daemon/host_setup.h"
#include "supervisor/daemon/resources.h"
#include "supervisor/daemon/status.h"
#include "supervisor/records/history/history.h"
#include "supervisor/records/job_records.h"
#include "supervisor/services/network/egress.h"
#include "supervisor/transports/http/server.h"
#include "supervisor/transports/unix/server.h"

namespace sandboxd {
namespace {

// Each worker takes a handful of descriptors, and the usual soft limit is only 1024.
void raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

// Owns the supervisor's parts, and wires them together.
class Daemon final : private Control {
 public:
  Daemon(LiveConfig& config, Logger& log, Resources& resources, Audience audience)
      : config_(config),
        log_(log),
        resources_(resources),
        children_(loop_, [&log](std::string_view problem) { log.error(problem); }),
        workers_(loop_, children_, resources.cgroups ? resources.cgroups->get() : nullptr),
        context_{{loop_, log, config.current()}, children_, workers_, resources.account},
        pools_(context_, [this] { lifecycle_.on_pool_change(); }),
        workspaces_(loop_, config.current(), log,
                    audience == Audience::Parent ? parent_folder(config.current().socket.path)
                                                 : config.current().state_dir),
        file_requests_(config.current()),
        egress_(context_, children_, resources.account),
        sessions_(context_),
        scheduler_(
            context_, pools_, sessions_,
            [this](const Job& job, const Outcome& outcome) { on_outcome(job, outcome); }, &egress_),
        lifecycle_(context_, config, pools_, scheduler_, audience),
        history_(context_),
        status_(context_, resources, pools_, scheduler_, history_, egress_),
        metrics_(context_, resources.cgroups, pools_, scheduler_, egress_),
        buffers_(context_),
        http_(context_, methods_, buffers_, metrics_, std::move(resources.http)),
        server_(context_, methods_, buffers_) {
    add_methods();
    add_socket();
    add_http();
    add_networks();
    add_metrics();
  }

  int run() {
    const int status = lifecycle_.run();
    children_.end_all();
    return status;
  }

 private:
  JsonObject status(const Caller& reader) const override {
    return status_.report(reader, lifecycle_.is_draining(), http_.warning())
        .add("http", http_.address())
        .add("url", http_.url());
  }
  const ConfigSource& config_source() const override { return config_.source(); }
  void reload(ConfigDone done) override { lifecycle_.reload(std::move(done)); }
  void check_config(ConfigDone done) override { lifecycle_.check_config(std::move(done)); }
  void drain(std::function<void(bool)> done) override { lifecycle_.drain(std::move(done)); }
  bool resume() override { return lifecycle_.resume(); }

  void add_methods() {
    add_job_methods(methods_, scheduler_, workspaces_, config_.current(), log_);
    add_describe_methods(methods_, loop_, pools_, config_.current());
    add_session_methods(methods_, {config_.current(), pools_, sessions_, scheduler_, workspaces_});
    add_file_methods(methods_, file_requests_, sessions_);
    add_history_methods(methods_, history_);
    add_admin_methods(methods_, config_.current(), *this, pools_);
  }

  void add_socket() {
    const auto open = [this] {
      for (const std::string& warning : status_.warnings()) log_.warning(warning);
      server_.accept_on(std::move(resources_.listener));
    };
    // On systemd's socket, new connections wait for the next daemon. On our own, they are told of the drain.
    const auto on_stopping = [this] {
      if (!resources_.socket_file) server_.stop_accepting();
    };
    lifecycle_.add({open, on_stopping, [this] { return server_.finish(); }});
  }

  void add_http() {
    // It listens to the end, so that a load balancer is told of the drain.
    lifecycle_.add({[this] { http_.start(); }, [] {}, [this] { return http_.finish(); }});
    config_.on_reload([this](const Config& next) {
      return http::Credentials::load(next).transform(
          [this](const http::Credentials& credentials) -> Callback {
            return [this, credentials] { http_.set_credentials(credentials); };
          });
    });
  }

  void add_networks() {
    loop_.post([this] { egress_.follow_config(std::move(resources_.network_files)); });
    config_.on_reload([this](const Config& next) {
      return read_network_files(next).transform([this](const NetworkFiles& files) -> Callback {
        return [this, files] { egress_.follow_config(files); };
      });
    });
  }

  void add_metrics() {
    workers_.on_death = [this](DeathCause cause) { metrics_.count_death(cause); };
    metrics_.add_gauge("sandboxd_socket_connections", "Open connections to the Unix socket.",
                       [this] { return server_.connection_count(); });
    metrics_.add_gauge("sandboxd_sessions", "Open sessions.", [this] { return sessions_.size(); });
    methods_["stats"] =
        without_params(Access::Administrators, [this](const Call& call) { call.succeed(metrics_.stats()); });
  }

  void on_outcome(const Job& job, const Outcome& outcome) {
    log_outcome(log_, job, outcome);
    if (!job.request.is_trial) {
      metrics_.count_outcome(outcome);
      history_.record(job, outcome);
    }
    heap_trimmer_.on_outcome();
    lifecycle_.on_outcome();
  }

  LiveConfig& config_;
  Logger& log_;
  Resources& resources_;
  EventLoop loop_;
  HeapTrimmer heap_trimmer_{loop_};
  Children children_;
  Workers workers_;
  PoolContext context_;
  Pools pools_;
  Workspaces workspaces_;
  FileRequests file_requests_;
  Egress egress_;
  Sessions sessions_;
  Scheduler scheduler_;
  Lifecycle lifecycle_;
  Methods methods_;
  History history_;
  Status status_;
  Metrics metrics_;
  BufferAccount buffers_;
  http::Server http_;
  Server server_;
};

}  // namespace

int run_daemon(LiveConfig& config, Audience audience) {
  ::signal(SIGPIPE, SIG_IGN);
  defer_lifecycle_signals();
  raise_descriptor_limit();
  const auto host_warnings = set_up_host(config.current().confinement);
  Logger log(config.current().log);
  if (audience == Audience::Parent) config.current().history.enabled = false;
  int status = 1;
  if (auto resources =
          host_warnings.and_then([&](const auto&) { return Resources::make(config.current()); })) {
    resources->host_warnings = *host_warnings;
    status = Daemon(config, log, *resources, audience).run();
    log.info("stopped");
  } else {
    log.error("cannot start: " + resources.error());
    // Not before the resources: a token file may be a pipe, which can be read only once.
    if (!check_references(config.current())) status = kUsageError;
  }
  if (audience == Audience::Parent) ::rmdir(parent_folder(config.current().socket.path).c_str());
  return status;
}

}  // namespace sandboxd
