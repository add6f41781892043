#include "supervisor/api/history_methods.h"

#include "supervisor/api/params.h"
#include "supervisor/records/history/reports.h"

namespace sandboxd {
namespace {

constexpr std::int64_t kDefaultLimit = 50;
constexpr std::int64_t kHighestLimit = 10'000;
constexpr std::int64_t kLongestPeriodMs = 36'500 * kDayMs;

history::Selection read_selection(Params& params, const Caller& reader) {
  history::Selection selection{.tenant = params.string("tenant")};
  if (const auto period = params.integer("lastMs", 1, kLongestPeriodMs))
    selection.scope.since_ms = history::unix_time_ms() - *period;
  if (!reader.is_administrator) selection.scope.caller = reader.name;
  return selection;
}

void answer_query(History& jobs, const Call& call, History::Report report) {
  const auto refusal = jobs.query(call.caller(), std::move(report),
                                  [call](const JsonObject& result) { call.succeed(result); });
  if (refusal) call.fail(*refusal);
}

void list_history(History& jobs, const Call& call, const Members& members) {
  Params params(members);
  history::Selection selection = read_selection(params, call.caller());
  selection.job_id = params.string("jobId");
  if (const auto written = params.string("filter")) {
    const auto filter = history::parse_filter(*written);
    if (!filter) params.reject(filter.error());
    selection.filter = filter.value_or("");
  }
  const std::int64_t limit = params.integer("limit", 1, kHighestLimit).value_or(kDefaultLimit);
  if (call.rejects(params.finish())) return;
  answer_query(jobs, call,
               [=](history::Archive& archive) { return history::list_jobs(archive, selection, limit); });
}

void summarise_history(History& jobs, const Call& call, const Members& members) {
  Params params(members);
  const history::Selection selection = read_selection(params, call.caller());
  if (call.rejects(params.finish())) return;
  answer_query(jobs, call,
               [=](history::Archive& archive) { return history::summarise_jobs(archive, selection); });
}

}  // namespace

void add_history_methods(Methods& methods, History& jobs) {
  methods["history"] = {Access::Anyone, std::bind_front(list_history, std::ref(jobs))};
  methods["metrics"] = {Access::Administrators, std::bind_front(summarise_history, std::ref(jobs))};
}

}  // namespace sandboxd
