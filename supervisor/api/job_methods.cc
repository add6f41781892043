#include "supervisor/api/job_methods.h"

#include <algorithm>

#include "ipc/json/text.h"
#include "supervisor/api/execute_params.h"
#include "supervisor/api/params.h"
#include "supervisor/transports/unix/connection.h"

namespace sandboxd {
namespace {

// Speaks for one job on a connection.
class SocketJobClient final : public JobClient {
 public:
  SocketJobClient(Call call, std::string job_id) : call_(std::move(call)), job_id_(std::move(job_id)) {}

  void on_outcome(const Outcome& outcome) override { call_.answer(outcome); }

  bool is_congested() const override {
    const auto connection = call_.connection();
    return connection && connection->is_congested();
  }

  void on_event(std::string_view entry) override {
    send(text("{{\"jsonrpc\":\"2.0\",\"method\":\"event\",\"params\":{{\"job\":{},{}}}\n", call_.id()->json,
              entry.substr(1)));
  }

  bool on_tool_call(std::uint32_t call, std::string_view name, const SharedText& arguments) override {
    const auto connection = call_.connection();
    const auto id = connection ? connection->open_tool_call(job_id_, call, name) : std::nullopt;
    if (!id) return false;
    const std::string head =
        text(R"({{"jsonrpc":"2.0","id":"{}","method":"tool","params":{{"job":{},"name":{},"args":)", *id,
             call_.id()->json, quote_json(name));
    connection->send({SharedText::borrow(head), arguments, SharedText::borrow("}}\n")});
    ids_[call] = *id;
    return true;
  }

  void on_tool_cancel(std::uint32_t call) override {
    if (const auto connection = call_.connection()) connection->forget_tool_call(ids_[call]);
    send(text("{{\"jsonrpc\":\"2.0\",\"method\":\"tool.cancel\",\"params\":{{\"id\":\"{}\"}}}}\n",
              ids_[call]));
  }

 private:
  void send(std::string_view line) const {
    if (const auto connection = call_.connection()) connection->send({SharedText::borrow(line)});
  }

  Call call_;
  std::string job_id_;
  // From the worker's number for a call to its id on the connection.
  std::unordered_map<std::uint32_t, std::string> ids_;
};

// What a session fixed when it opened cannot be asked for again, differently.
Result<> check_against_session(const Sessions& sessions, const Principal& caller, const JobRequest& request) {
  if (!request.session) return {};
  const auto session = sessions.find(*request.session, caller, request.named_tenant());
  if (!session) return {};
  const SessionTerms& terms = (*session)->terms();
  if (!request.profile.empty() && request.profile != terms.profile)
    return failure("profile is fixed for this session, at \"{}\"", terms.profile);
  const std::int64_t memory_mb = terms.limits.values().memory_mb;
  if (request.limits.names(&Limits::memory_mb) && request.limits.values().memory_mb != memory_mb) {
    return failure("limits.memoryMb is fixed for this session, at {}", memory_mb);
  }
  return {};
}

void execute(Scheduler& scheduler, const Limits& ceilings, const Call& call, const Members& members) {
  auto request = parse_execute_params(members, ceilings);
  if (call.rejects(request) ||
      call.rejects(check_against_session(scheduler.sessions(), call.peer(), *request)))
    return;
  const std::string job_id = scheduler.new_job_id();
  call.connection()->attach_job(*call.id(), job_id);
  scheduler.submit(job_id, call.peer(), std::move(*request), std::make_unique<SocketJobClient>(call, job_id));
}

void cancel(Scheduler& scheduler, const Call& call, const Members& members) {
  Params params(members);
  const auto id = params.token("job").and_then(RequestId::from);
  if (!id) params.reject("job is required, and must be the id of an execute request on this connection");
  if (call.rejects(params.finish())) return;
  const auto job_id = call.connection()->job_of(*id);
  call.succeed(JsonObject().add(
      "cancelled", job_id && scheduler.stop(*job_id, {ErrorCode::Aborted, "The job was cancelled."})));
}

JsonObject describe_job(const Job& job) {
  const Execution* run = job.execution.get();
  JsonObject row;
  row.add("jobId", job.id)
      .add("state", run == nullptr      ? "queued"
                    : run->is_waiting() ? "waiting"
                                        : "running")
      .add("uid", job.owner.real_uid())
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
    if (call.peer().may_see(job->owner)) visible.push_back(job.get());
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
  if (job == nullptr || !call.peer().may_see(job->owner))
    return call.fail({ErrorCode::NotFound, text("No job \"{}\" is queued or running.", id)});
  call.succeed(JsonObject().add(
      "killed",
      scheduler.stop(id, {ErrorCode::Aborted, text("The job was killed by uid {}.", call.peer().uid)})));
}

}  // namespace

void add_job_methods(Methods& methods, Scheduler& scheduler, const Config& config, Logger& log) {
  methods["execute"] = {Access::Anyone, [&](const Call& call, const Members& members) {
                          if (call.id()) return execute(scheduler, config.ceilings, call, members);
                          log.warning("an execute without an id was not run", {{"uid", call.peer().uid}});
                        }};
  methods["jobs"] = without_params(Access::Anyone, [&](const Call& call) { list_jobs(scheduler, call); });
  methods["kill"] = {Access::Anyone,
                     [&](const Call& call, const Members& members) { kill_job(scheduler, call, members); }};
  methods["cancel"] = {Access::Anyone,
                       [&](const Call& call, const Members& members) { cancel(scheduler, call, members); }};
}

}  // namespace sandboxd
