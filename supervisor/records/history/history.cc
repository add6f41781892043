#include "supervisor/records/history/history.h"

#include "supervisor/api/params.h"
#include "supervisor/records/history/reports.h"

namespace sandboxd {
namespace {

using history::Archive;

// A batch is handed over when it reaches any of these.
constexpr std::chrono::seconds kBatchTime{1};
constexpr std::size_t kBatchEntries = 8192;
constexpr std::size_t kBatchCodeBytes = 4 * kMiB;

constexpr int kMostQueriesOfOneUser = 8;
constexpr std::int64_t kDefaultLimit = 50;
constexpr std::int64_t kHighestLimit = 10'000;
constexpr std::int64_t kLongestPeriodMs = 36'500 * kDayMs;

history::Selection read_selection(Params& params, const Principal& reader) {
  history::Selection selection{.tenant = params.string("tenant")};
  if (const auto period = params.integer("lastMs", 1, kLongestPeriodMs))
    selection.scope.since_ms = history::unix_time_ms() - *period;
  if (!reader.is_administrator) selection.scope.uid = reader.uid;
  return selection;
}

}  // namespace

History::History(EventLoop& loop, const Config& config, Logger& log, Methods& methods)
    : loop_(loop), config_(config), log_(log), batch_deadline_(loop, [this] { hand_over(); }) {
  methods["history"] = {Access::Anyone, std::bind_front(&History::on_history, this)};
  methods["metrics"] = {Access::Administrators, std::bind_front(&History::on_metrics, this)};
  if (!config.history.enabled) return;
  thread_ = std::make_unique<history::ArchiveThread>(
      config.state_dir, config.history, [this](const Archive::Health& health, std::size_t lost) {
        loop_.post([this, health, lost] { on_news(health, lost); });
      });
}

History::~History() {
  if (thread_) hand_over();
}

void History::record(const Job& job, const Outcome& outcome) {
  if (!thread_) return;
  history::Entry entry{.job_id = job.id,
                       .ended_at_ms = history::unix_time_ms(),
                       .uid = job.owner.real_uid(),
                       .tenant = job.request.tenant,
                       .profile = std::string(job.profile()),
                       .in_session = job.request.session.has_value(),
                       .stats = outcome.stats};
  if (outcome.error) {
    entry.error_code = kind_of(outcome.error->code).name;
    entry.is_system_error = outcome.error->is_system_error();
    entry.exit_code = outcome.error->exit_code;
  }
  // Code that was refused may be as large as a whole request.
  const bool is_refused = outcome.error && outcome.error->code == ErrorCode::InvalidCode;
  auto code = is_refused ? nullptr : copy_code(job.request.code.view());
  batch_.drafts.emplace_back(std::move(entry), std::move(code));

  if (batch_.drafts.size() >= kBatchEntries || batch_.code_bytes >= kBatchCodeBytes) return hand_over();
  if (batch_.drafts.size() == 1) batch_deadline_.set(kBatchTime);
}

// Sharing the request's text instead would keep its data alive too.
std::shared_ptr<const std::string> History::copy_code(std::string_view code) {
  if (!batch_.drafts.empty()) {
    if (const auto& last = batch_.drafts.back().code; last && *last == code) return last;
  }
  batch_.code_bytes += code.size();
  return std::make_shared<const std::string>(code);
}

void History::hand_over() {
  batch_deadline_.cancel();
  thread_->hand_over(std::exchange(batch_, {}), config_.history);
}

void History::on_news(const Archive::Health& health, std::size_t lost) {
  if (health.damage != health_.damage && !health.damage.empty()) log_.error(health.damage);
  if (health.trouble != health_.trouble)
    health.trouble.empty() ? log_.info("the history is being written again") : log_.error(health.trouble);
  if (lost > 0) log_.warning("some jobs are missing from the history", {{"jobs", lost}});
  health_ = health;
}

void History::on_history(const Call& call, const Members& members) {
  Params params(members);
  history::Selection selection = read_selection(params, call.peer());
  selection.job_id = params.string("jobId");
  if (const auto written = params.string("filter")) {
    const auto filter = history::parse_filter(*written);
    if (!filter) params.reject(filter.error());
    selection.filter = filter.value_or("");
  }
  const std::int64_t limit = params.integer("limit", 1, kHighestLimit).value_or(kDefaultLimit);
  if (call.rejects(params.finish())) return;
  answer(call, [=](Archive& archive) { return history::list_jobs(archive, selection, limit); });
}

void History::on_metrics(const Call& call, const Members& members) {
  Params params(members);
  const history::Selection selection = read_selection(params, call.peer());
  if (call.rejects(params.finish())) return;
  answer(call, [=](Archive& archive) { return history::summarise_jobs(archive, selection); });
}

void History::answer(const Call& call, Report report) {
  if (!thread_) {
    return call.fail({ErrorCode::NotFound,
                      "This daemon keeps no history: history.enabled is false, or it is a private daemon."});
  }
  const uid_t uid = call.peer().uid;
  if (open_queries_[uid] >= kMostQueriesOfOneUser) {
    return call.fail({ErrorCode::TenantLimit,
                      text("This user has {} queries of the history open already.", kMostQueriesOfOneUser)});
  }
  ++open_queries_[uid];
  hand_over();
  thread_->read([this, call, uid, report = std::move(report)](Archive& archive) {
    loop_.post([this, call, uid, result = report(archive)] {
      if (--open_queries_[uid] == 0) open_queries_.erase(uid);
      call.succeed(result);
    });
  });
}

}  // namespace sandboxd
