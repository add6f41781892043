#include "supervisor/api/session_methods.h"

#include <algorithm>

#include "supervisor/api/environment_params.h"
#include "supervisor/api/params.h"
#include "supervisor/services/network/access.h"

namespace sandboxd {
namespace {

void admit_session(const SessionServices& services, const Call& call, SessionTerms terms) {
  if (const auto& refusal = services.scheduler.refusal())
    return call.fail({ErrorCode::Unavailable, *refusal});
  Pool* pool = services.pools.find(terms.profile);
  if (pool == nullptr) return call.fail(services.pools.trouble(terms.profile));
  for (const auto& [name, profile] : services.config.profiles) {
    if (profile.limits.names(&Limits::memory_mb) && !terms.limits.names(&Limits::memory_mb))
      terms.memory_mb_by_profile[name] = profile.limits.values().memory_mb;
  }
  terms.limits.values().memory_mb = services.config.limits_for(terms.profile, terms.limits).memory_mb;
  const auto session = services.sessions.open(std::move(terms));
  if (!session) return call.fail(session.error());
  call.succeed(JsonObject().add("session", (*session)->terms().id));
  // Its libraries can load while the client prepares the first job.
  pool->start();
}

void open_session(const SessionServices& services, const Call& call, const Members& members) {
  // Its tokens may be in many hands, which would see each other's sessions.
  if (call.caller().name == kHttpCaller) {
    return call.fail({.code = ErrorCode::Forbidden,
                      .message = "The tokens of http.token_file get no sessions.",
                      .hint = "Give the application a token of its own, under [clients.NAME]."});
  }
  const Config& config = services.config;
  Params params(members);
  const auto profile =
      choose_profile(config.profiles, params.string("profile").value_or(""), params.language());
  if (!profile) params.reject(profile.error());
  SessionTerms terms{.owner = call.caller(),
                     .tenant = params.string("tenant").value_or(""),
                     .profile = profile.value_or(""),
                     .limits = params.limits(config.ceilings)};
  terms.idle_timeout = std::chrono::milliseconds(
      params
          .integer("idleTimeoutMs", 1,
                   std::max(config.sessions.max_idle_timeout_ms, config.sessions.idle_timeout_ms))
          .value_or(config.sessions.idle_timeout_ms));
  terms.environment = read_environment(params);
  const auto persistent = params.string("workspace");
  // Nobody would learn the id of a session that a notification opened.
  if (call.rejects(params.finish()) || !call.id()) return;
  if (const auto& name = terms.environment.network) {
    if (const auto network = select_network(config, *name, call.caller()); !network)
      return call.fail(network.error());
  }

  auto admit_with = [=](const Workspaces::Opened& workspace) mutable {
    if (!workspace) return call.fail(workspace.error());
    terms.workspace = *workspace;
    admit_session(services, call, std::move(terms));
  };
  if (persistent)
    return services.workspaces.open_persistent(*persistent, call.caller(), terms.tenant, admit_with);
  admit_with(services.workspaces.make_temporary(call.caller(), terms.tenant));
}

void end_session(const SessionServices& services, Session& session, const std::string& reason) {
  services.sessions.close(session);
  // The last first, so that none starts because the one before it has ended.
  std::vector<std::string> ids;
  for (const Job* job : std::views::reverse(session.jobs())) ids.push_back(job->id);
  for (const std::string& id : ids) services.scheduler.stop(id, {ErrorCode::Aborted, reason});
}

void close_session(const SessionServices& services, const Call& call, const Members& members) {
  Params params(members);
  const std::string id = params.required_string("session");
  const auto tenant = params.string("tenant");
  if (call.rejects(params.finish())) return;
  const auto session = services.sessions.find(id, call.caller(), tenant);
  if (!session) return call.fail(session.error());
  end_session(services, **session, "The session was closed.");
  call.succeed(JsonObject().add("closed", true));
}

void kill_session(const SessionServices& services, const Call& call, const Members& members) {
  Params params(members);
  const std::string id = params.required_string("session");
  if (call.rejects(params.finish())) return;
  for (const auto& session : services.sessions.all()) {
    if (session->terms().id != id || !call.caller().may_see(session->terms().owner)) continue;
    end_session(services, *session, text("The session was closed by {}.", call.caller().describe()));
    return call.succeed(JsonObject().add("closed", true));
  }
  call.fail({ErrorCode::SessionNotFound, "There is no such session."});
}

void list_sessions(const Sessions& sessions, const Call& call) {
  std::vector<const Session*> visible;
  for (const auto& session : sessions.all()) {
    if (call.caller().may_see(session->terms().owner)) visible.push_back(session.get());
  }
  std::ranges::sort(visible, {}, &Session::last_used);
  JsonArray rows;
  for (const Session* session : visible) rows.add(session->describe());
  call.succeed(JsonObject().add("sessions", rows));
}

}  // namespace

void add_session_methods(Methods& methods, const SessionServices& services) {
  methods["session.open"] = {Access::Anyone, std::bind_front(open_session, services)};
  methods["session.close"] = {Access::Anyone, std::bind_front(close_session, services)};
  methods["session.kill"] = {Access::Anyone, std::bind_front(kill_session, services)};
  methods["sessions"] =
      without_params(Access::Anyone, std::bind_front(list_sessions, std::cref(services.sessions)));
}

}  // namespace sandboxd
