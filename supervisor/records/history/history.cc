#include "supervisor/records/history/history.h"

namespace sandboxd {
namespace {

using history::Archive;

// A batch is handed over when it reaches any of these.
constexpr std::chrono::seconds kBatchTime{1};
constexpr std::size_t kBatchEntries = 8192;
constexpr std::size_t kBatchCodeBytes = 4 * kMiB;

constexpr int kMostQueriesOfOneUser = 8;

}  // namespace

History::History(const Context& context)
    : loop_(context.loop),
      config_(context.config),
      log_(context.log),
      batch_deadline_(loop_, [this] { hand_over(); }) {
  if (!config_.history.enabled) return;
  thread_ = std::make_unique<history::ArchiveThread>(
      config_.state_dir, config_.history, [this](const Archive::Health& health, std::size_t lost) {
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
                       .caller = job.owner.name,
                       .uid = job.owner.uid,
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

std::optional<Error> History::query(const Caller& reader, Report report,
                                    std::function<void(const JsonObject&)> done) {
  if (!thread_) {
    return Error{ErrorCode::NotFound,
                 "This daemon keeps no history: history.enabled is false, or it is a private daemon."};
  }
  if (open_queries_[reader.name] >= kMostQueriesOfOneUser) {
    return Error{ErrorCode::TenantLimit,
                 text("This user has {} queries of the history open already.", kMostQueriesOfOneUser)};
  }
  ++open_queries_[reader.name];
  hand_over();
  thread_->read(
      [this, name = reader.name, report = std::move(report), done = std::move(done)](Archive& archive) {
        loop_.post([this, name, done, result = report(archive)] {
          if (--open_queries_[name] == 0) open_queries_.erase(name);
          done(result);
        });
      });
  return std::nullopt;
}

}  // namespace sandboxd
