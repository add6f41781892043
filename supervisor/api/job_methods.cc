#include "supervisor/api/job_methods.h"

#include <algorithm>

#include "supervisor/api/execute_params.h"
#include "supervisor/api/params.h"
#include "supervisor/api/trials.h"

namespace sandboxd {
namespace {

// Speaks for one job to the peer that sent it.
class PeerJobClient final : public JobClient {
 public:
  explicit PeerJobClient(Call call) : call_(std::move(call)) {}

  void on_outcome(const Outcome& outcome) override { call_.answer(outcome); }

  bool is_congested() const override {
    const auto peer = call_.peer();
    return peer && peer->is_congested();
  }

  void on_event(const SplitText& members) override {
    if (const auto peer = call_.peer())
      peer->notify("event", {JsonObject().up_to("job"), call_.id()->json, ",", members, "}"});
  }

  Callback call_tool(std::string_view name, const SharedText& arguments,
                     std::function<void(Answer)> on_answer) override {
    return request("tool", name, arguments, on_answer);
  }

  Callback ask_approval(std::string_view name, const SharedText& arguments,
                        std::function<void(Answer)> on_answer) override {
    return request("tool.approve", name, arguments, on_answer);
  }

 private:
  Callback request(std::string_view method, std::string_view name, const SharedText& arguments,
                   const Peer::OnAnswer& on_answer) {
    const auto peer = call_.peer();
    const SplitText params{JsonObject().add("job", RawJson{call_.id()->json}).add("name", name).up_to("args"),
                           arguments, "}"};
    auto id = peer ? peer->request(method, params, on_answer) : std::nullopt;
    if (!id) return nullptr;
    return [this, id = std::move(*id)] {
      const auto open = call_.peer();
      if (!open) return;
      open->forget_request(id);
      open->notify("tool.cancel", SplitText().add(JsonObject().add("id", id).str()));
    };
  }

  Call call_;
};

// Null outside a session, and for one that the scheduler will refuse.
const SessionTerms* terms_of(const Sessions& sessions, const Caller& caller, const JobRequest& request) {
  if (!request.session) return nullptr;
  const auto session = sessions.find(*request.session, caller, request.named_tenant());
  return session ? &(*session)->terms() : nullptr;
}

// What a session fixed when it opened cannot be asked for again, differently.
Result<> check_against_session(const SessionTerms& terms, const JobRequest& request) {
  const std::int64_t memory_mb = terms.memory_mb_for(request.profile);
  if (request.limits.names(&Limits::memory_mb) && request.limits.values().memory_mb != memory_mb) {
    return failure("limits.memoryMb is fixed for this session, at {}", memory_mb);
  }
  return {};
}

void execute(Scheduler& scheduler, Workspaces& workspaces, const Config& config, const Call& call,
             const Members& members, bool is_trial = false) {
  const SessionTerms* terms = nullptr;
  auto request = parse_execute_params(members, config, [&](const JobRequest& parsed) {
    terms = terms_of(scheduler.sessions(), call.caller(), parsed);
    return terms;
  });
  if (call.rejects(request) || (terms != nullptr && call.rejects(check_against_session(*terms, *request))))
    return;
  request->is_trial = is_trial;
  auto workspace =
      terms != nullptr ? terms->workspace : workspaces.make_temporary(call.caller(), request->tenant);
  const std::string job_id = scheduler.new_job_id();
  call.peer()->attach(*call.id(),
                      {[&scheduler, job_id](Error error) { return scheduler.stop(job_id, std::move(error)); },
                       [&scheduler, job_id] { scheduler.resume(job_id); }});
  scheduler.submit(job_id, call.caller(), std::move(*request), std::make_unique<PeerJobClient>(call),
                   std::move(workspace));
}

void run_trial(Scheduler& scheduler, Workspaces& workspaces, const Config& config, const Call& call,
               const Members& members) {
  // Few, since the load that they make shows in no figures.
  constexpr int kMostOpen = 4;
  const auto params = execute_params_for_trial(members, config.ceilings);
  if (call.rejects(params) || !call.id()) return;
  const auto is_callers_trial = [&](const auto& entry) {
    return entry.second->request.is_trial && entry.second->owner.name == call.caller().name;
  };
  if (std::ranges::count_if(scheduler.jobs(), is_callers_trial) >= kMostOpen)
    return call.fail({ErrorCode::TenantLimit, text("A caller may have {} trials open.", kMostOpen)});
  execute(scheduler, workspaces, config, call, *params, true);
}

void cancel(const Call& call, const Members& members) {
  Params params(members);
  const auto id = params.token("job").and_then(RequestId::from);
  if (!id) params.reject("job is required, and must be the id of an execute request on this connection");
  if (call.rejects(params.finish())) return;
  call.succeed(
      JsonObject().add("cancelled", call.peer()->stop(*id, {ErrorCode::Aborted, "The job was cancelled."})));
}

JsonObject describe_job(const Job& job) {
  const Execution* run = job.execution.get();
  JsonObject row;
  row.add("jobId", job.id)
      .add("state", run == nullptr      ? "queued"
                    : run->is_waiting() ? "waiting"
                                        : "running")
      .add("caller", job.owner.name)
      .add("uid", job.owner.uid)
      .add("tenant", job.request.tenant)
      .add("profile", job.profile())
      .add("pid", run != nullptr ? std::optional(run->worker_pid()) : std::nullopt)
      .add("ageMs", to_milliseconds(Clock::now() - job.accepted_at))
      .add("cpuMs", run != nullptr ? to_milliseconds(run->cpu()) : 0.0)
      .add("memoryLimitMb", job.limits.memory_mb);
  return row;
}

void list_jobs(const Scheduler& scheduler, const Call& call) {
  std::vector<const Job*> visible;
  for (const auto& [id, job] : scheduler.jobs()) {
    if (call.caller().may_see(job->owner)) visible.push_back(job.get());
  }
  std::ranges::sort(visible, {}, &Job::accepted_at);
  JsonArray rows;
  for (const Job* job : visible) rows.add(describe_job(*job));
  call.succeed(JsonObject().add("jobs", rows));
}

void kill_job(Scheduler& scheduler, const Call& call, const Members& members) {
  Params params(members);
  const std::string id = params.required_string("jobId");
  if (call.rejects(params.finish())) return;
  // Another user's job looks like no job at all.
  const Job* job = scheduler.find(id);
  if (job == nullptr || !call.caller().may_see(job->owner))
    return call.fail({ErrorCode::NotFound, text("No job \"{}\" is queued or running.", id)});
  call.succeed(JsonObject().add(
      "killed",
      scheduler.stop(id, {ErrorCode::Aborted, text("The job was killed by {}.", call.caller().describe())})));
}

}  // namespace

void add_job_methods(Methods& methods, Scheduler& scheduler, Workspaces& workspaces, const Config& config,
                     Logger& log) {
  methods["execute"] = {Access::Anyone, [&](const Call& call, const Members& members) {
                          if (call.id()) return execute(scheduler, workspaces, config, call, members);
                          log.warning("an execute without an id was not run", {call.caller().log_field()});
                        }};
  methods["trial"] = {Access::Anyone, [&](const Call& call, const Members& members) {
                        run_trial(scheduler, workspaces, config, call, members);
                      }};
  methods["jobs"] = without_params(Access::Anyone, [&](const Call& call) { list_jobs(scheduler, call); });
  methods["kill"] = {Access::Anyone,
                     [&](const Call& call, const Members& members) { kill_job(scheduler, call, members); }};
  methods["cancel"] = {Access::Anyone, cancel};
}

}  // namespace sandboxd
