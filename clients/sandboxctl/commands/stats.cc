#include <unistd.h>

#include <chrono>
#include <thread>

#include "base/strings.h"
#include "base/units.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/reuse.h"
#include "clients/sandboxctl/terminal/table.h"
#include "policy/errors.h"

namespace sandboxd::cli {
namespace {

constexpr auto kRight = TextTable::Align::Right;
constexpr std::int64_t kShortestIntervalMs = 10;

std::string overview(const JsonValue& stats) {
  const JsonValue pool = stats["pool"];
  const JsonValue queue = stats["queue"];
  const JsonValue memory = stats["memory"];
  const JsonValue recent = stats["recent"];
  const auto size = [&](std::string_view key) { return show_megabytes(memory[key].number()); };
  const double per_second = recent["jobs"].number().value_or(0) * kSecondMs /
                            std::max(recent["windowMs"].number().value_or(0), 1.0);
  const char* state = stats["draining"].is_true()          ? "draining"
                      : stats["canStartWorkers"].is_true() ? "serving"
                                                           : "no worker can start";
  TextTable table({{}, {}});
  table.add({"daemon", text("{}, up {}", state, show_duration(stats["uptimeMs"].number()))});
  table.add({"pool", text("{} of {} active ({} waiting), {} warm", pool["active"].str(),
                          pool["maxActive"].str(), pool["waiting"].str(), pool["warm"].str())});
  table.add({"queue", text("{} of {}", queue["jobs"].str(), queue["limit"].str())});
  table.add(
      {"memory", text("{} of {} reserved; supervisor {}; host {} available of {}", size("promisedMb"),
                      size("budgetMb"), size("supervisorMb"), size("hostAvailableMb"), size("hostMb"))});
  table.add({"jobs", text("{} in the last minute ({:.1f}/s), {} in all", recent["jobs"].str(), per_second,
                          stats["total"]["jobs"].str())});
  if (const auto reuse = show_reuse(stats["reuse"])) table.add({"reuse", *reuse});
  return table.str();
}

std::string latencies(const JsonValue& recent) {
  TextTable table({{"LAST MINUTE"}, {"P50", kRight}, {"P90", kRight}, {"P99", kRight}, {"MAX", kRight}});
  for (const std::string name : {"queue", "wall", "cpu"}) {
    std::vector<std::string> row{name};
    for (const char* percentile : {"p50", "p90", "p99", "max"})
      row.push_back(show_duration(recent[name + "Ms"][percentile].number()));
    table.add(std::move(row));
  }
  return table.str();
}

std::string outcomes(const JsonValue& recent, const JsonValue& total) {
  const auto counts = total["outcomes"].members();
  if (counts.empty()) return "";
  TextTable table({{"OUTCOME"}, {"BLAME"}, {"LAST MINUTE", kRight}, {"TOTAL", kRight}});
  for (const auto& [code, count] : counts) {
    const ErrorKind* kind = find_error_kind(code);
    const char* blame = kind == nullptr ? "" : kind->blame == Blame::System ? "system" : "user";
    table.add({code, blame, show_count(recent["outcomes"][code].number().value_or(0)), count.str()});
  }
  return '\n' + table.str();
}

std::string tally(std::string heading, const JsonValue& by_name) {
  const auto counts = by_name.members();
  if (counts.empty()) return "";
  TextTable table({{std::move(heading)}, {"TOTAL", kRight}});
  for (const auto& [name, count] : counts) table.add({name, count.str()});
  return '\n' + table.str();
}

std::string view_of(const JsonValue& stats) {
  const JsonValue recent = stats["recent"];
  const JsonValue total = stats["total"];
  return overview(stats) + '\n' + latencies(recent) + outcomes(recent, total) +
         tally("WORKER DEATHS", total["workerDeaths"]) + tally("REUSE ENDED BY", stats["reuse"]["retired"]);
}

Attempt<std::string> fetch(const CommonOptions& common) {
  auto connection = connect_to_daemon(common);
  RETURN_IF_FAILED(connection);
  return request(*connection, "stats");
}

class StatsCommand : public Command {
 public:
  Usage usage() override {
    return {"stats",
            "Show the pool, the queue, latency, memory and errors",
            {{"-w,--watch", &watch_, "", "Keep it up to date until interrupted"},
             {"--interval", &interval_, "DURATION", "The time between updates; 1s unless given"},
             {"--json", &json_, "", "Print JSON; with --watch, one object a line"}}};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    if (interval_ && !watch_) return usage_fault("--interval needs --watch");
    const auto interval = parse_duration_ms(interval_.value_or("1s"));
    if (!interval) return usage_fault("--interval: " + interval.error());
    if (*interval < kShortestIntervalMs)
      return usage_fault(text("--interval must be at least {}ms", kShortestIntervalMs));

    const auto first = fetch(common);
    RETURN_IF_FAILED(first);
    RETURN_IF_FAILED(show(*first));
    while (watch_) {
      std::this_thread::sleep_for(std::chrono::milliseconds(*interval));
      const auto next = fetch(common);
      // A person keeps watching through a restart. A program is told by the exit status.
      if (!next && !is_live_screen()) return std::unexpected(next.error());
      RETURN_IF_FAILED(next ? show(*next) : redraw(printable(next.error().message) + '\n'));
    }
    return ExitStatus::Success;
  }

 private:
  bool is_live_screen() const { return watch_ && !json_ && ::isatty(STDOUT_FILENO) == 1; }

  Result<> show(const std::string& stats) const {
    if (json_) return watch_ ? print_text(stats + '\n') : print_json(stats);
    const std::string view = view_of(JsonValue(stats));
    return is_live_screen() ? redraw(view) : print_text(watch_ ? view + '\n' : view);
  }

  // Writes over the last view without blanking it, which would flicker. No mode of the terminal is changed,
  // so an interrupt leaves nothing to put back.
  static Result<> redraw(std::string_view view) {
    std::string screen = "\x1b[H";
    for (const char letter : view) letter == '\n' ? screen += "\x1b[K\n" : screen += letter;
    return print_text(screen + "\x1b[J");
  }

  bool watch_ = false;
  bool json_ = false;
  std::optional<std::string> interval_;
};

}  // namespace

std::unique_ptr<Command> make_stats_command() {
  return std::make_unique<StatsCommand>();
}

}  // namespace sandboxd::cli
