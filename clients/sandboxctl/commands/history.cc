#include <array>
#include <ctime>
#include <ranges>

#include "base/strings.h"
#include "base/units.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/table.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

using enum TextTable::Align;

constexpr std::size_t kHashDigitsShown = 12;

// In local time, as one word.
std::string show_time(std::optional<double> unix_ms) {
  if (!unix_ms) return {};
  const auto seconds = static_cast<std::time_t>(*unix_ms / kSecondMs);
  std::tm fields{};
  ::localtime_r(&seconds, &fields);
  std::array<char, 32> shown{};
  return {shown.data(), std::strftime(shown.data(), shown.size(), "%FT%T", &fields)};
}

// The options that `history` and `metrics` share.
struct Selection {
  std::optional<std::string> last;
  std::optional<std::string> tenant;

  std::vector<Option> options() {
    return {{"--last", &last, "DURATION", "Only jobs that ended within this time, such as 1h"},
            {"--tenant", &tenant, "LABEL", "Only jobs with this tenant label"}};
  }

  Result<JsonObject> params() const {
    JsonObject members;
    if (last) {
      const auto period = parse_duration_ms(*last);
      if (!period) return failure("--last: {}", period.error());
      if (*period == 0) return failure("--last must be 1ms or more");
      members.add("lastMs", *period);
    }
    return members.add_present("tenant", tenant);
  }
};

class HistoryCommand : public RequestCommand {
 public:
  HistoryCommand() : RequestCommand("history") {}

 private:
  Usage own_usage() override {
    std::vector<Option> options = selection_.options();
    options.push_back({"--filter", &filter_, "KIND", "ok, timeout, oom, user, system, or an error code"});
    options.push_back({"-n,--limit", &limit_, "COUNT", "At most this many of the newest; default 50"});
    options.push_back({"job", &job_, "JOB", "Only the job with this id"});
    return {"history", "List the jobs that have ended", std::move(options),
            "Only an administrator sees other users' jobs."};
  }

  Result<std::string> params() const override {
    auto members = selection_.params();
    RETURN_IF_FAILED(members);
    const auto limit = limit_.and_then(parse_integer);
    if (limit_ && !limit) return failure("--limit: \"{}\" is not a whole number", *limit_);
    return members->add_present("filter", filter_)
        .add_present("limit", limit)
        .add_present("jobId", job_)
        .str();
  }

  std::string render(const JsonValue& result) const override {
    TextTable table({{"ENDED"},
                     {"JOB"},
                     {"OUTCOME"},
                     {"USER"},
                     {"PROFILE"},
                     {"WALL", Right},
                     {"CPU", Right},
                     {"QUEUE", Right},
                     {"MEMORY", Right},
                     {"SHA256"},
                     {"TENANT"}});
    // The newest comes last, beside the prompt.
    for (const JsonValue& job : std::views::reverse(result["jobs"].elements())) {
      const JsonValue stats = job["stats"];
      table.add({show_time(job["endedAtMs"].number()), job["jobId"].string(),
                 job["ok"].is_true() ? "ok" : job["error"]["code"].string(), show_user(job),
                 job["profile"].string(), show_duration(stats["wallMs"].number()),
                 show_duration(stats["cpuMs"].number()), show_duration(stats["queueMs"].number()),
                 show_megabytes(stats["peakMemoryMb"].number()),
                 job["codeSha256"].string().substr(0, kHashDigitsShown), job["tenant"].string()});
    }
    if (result["more"].is_true()) print_note("older jobs match too; --limit shows more");
    return table.str();
  }

  Selection selection_;
  std::optional<std::string> filter_;
  std::optional<std::string> limit_;
  std::optional<std::string> job_;
};

std::string render_outcomes(const JsonValue& metrics) {
  TextTable table({{"OUTCOME"}, {"JOBS", Right}, {"SHARE", Right}});
  const auto add = [&](const std::string& outcome, std::optional<double> count) {
    table.add({outcome, show_count(count),
               text("{:.1f}%", 100 * count.value_or(0) / *metrics["jobCount"].number())});
  };
  add("ok", metrics["okCount"].number());
  for (const auto& [code, count] : metrics["errors"].members()) add(code, count.number());
  return table.str();
}

std::string render_percentiles(const JsonValue& metrics) {
  TextTable table(
      {{"MEASURE"}, {"MEAN", Right}, {"P50", Right}, {"P90", Right}, {"P99", Right}, {"MAX", Right}});
  const auto add = [&](const char* title, const char* key, std::string (*show)(std::optional<double>)) {
    std::vector<std::string> cells{title};
    for (const char* point : {"mean", "p50", "p90", "p99", "max"})
      cells.push_back(show(metrics[key][point].number()));
    table.add(std::move(cells));
  };
  add("wall", "wallMs", show_duration);
  add("cpu", "cpuMs", show_duration);
  add("queue", "queueMs", show_duration);
  add("memory", "peakMemoryMb", show_megabytes);
  return table.str();
}

std::string render_tenants(const JsonValue& metrics) {
  TextTable table({{"USER"}, {"JOBS", Right}, {"ERRORS", Right}, {"CPU", Right}, {"TENANT"}});
  for (const JsonValue& tenant : metrics["tenants"].elements()) {
    table.add({show_user(tenant), show_count(tenant["jobCount"].number()),
               show_count(tenant["errorCount"].number()), show_duration(tenant["cpuMs"].number()),
               tenant["tenant"].string()});
  }
  return table.str();
}

class MetricsCommand : public RequestCommand {
 public:
  MetricsCommand() : RequestCommand("metrics") {}

 private:
  Usage own_usage() override {
    return {"metrics", "Sum up the history: outcomes, percentiles and the busiest tenants",
            selection_.options()};
  }

  Result<std::string> params() const override {
    return selection_.params().transform([](const JsonObject& members) { return members.str(); });
  }

  std::string render(const JsonValue& metrics) const override {
    if (metrics["jobCount"].number().value_or(0) == 0) return "no jobs\n";
    return text("jobs since {}: {}; user errors: {}; system errors: {}\n\n{}\n{}\n{}",
                show_time(metrics["oldestEndedAtMs"].number()), metrics["jobCount"].str(),
                metrics["userErrorCount"].str(), metrics["systemErrorCount"].str(), render_outcomes(metrics),
                render_percentiles(metrics), render_tenants(metrics));
  }

  Selection selection_;
};

}  // namespace

std::unique_ptr<Command> make_history_command() {
  return std::make_unique<HistoryCommand>();
}

std::unique_ptr<Command> make_metrics_command() {
  return std::make_unique<MetricsCommand>();
}

}  // namespace sandboxd::cli
