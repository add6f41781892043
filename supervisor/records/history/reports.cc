#include "supervisor/records/history/reports.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/strings.h"
#include "supervisor/records/metrics/timings.h"

namespace sandboxd::history {
namespace {

constexpr std::size_t kTenantsShown = 10;
// Clients choose the labels, so there may be as many as there are jobs.
constexpr std::size_t kMostTenantsCounted = 10'000;

class Distribution {
 public:
  void add(std::optional<double> value) {
    if (value) values_.push_back(*value);
  }

  // Percentiles are exact, by nearest rank. Nothing where there is no value.
  std::optional<JsonObject> to_json() {
    if (values_.empty()) return std::nullopt;
    std::ranges::sort(values_);
    const auto percentile = [this](std::size_t percent) {
      return values_[(values_.size() * percent + 99) / 100 - 1];
    };
    return JsonObject()
        .add("mean", std::reduce(values_.begin(), values_.end()) / static_cast<double>(values_.size()))
        .add("p50", percentile(50))
        .add("p90", percentile(90))
        .add("p99", percentile(99))
        .add("max", values_.back());
  }

 private:
  std::vector<double> values_;
};

class TenantTotals {
 public:
  void add(const Entry& entry) {
    const Tenant tenant{entry.caller, entry.tenant};
    if (totals_.size() >= kMostTenantsCounted && !totals_.contains(tenant)) return;
    Total& total = totals_[tenant];
    total.uid = entry.uid;
    ++total.jobs;
    total.errors += entry.error_code.empty() ? 0 : 1;
    total.cpu_ms += entry.stats.cpu_ms.value_or(0);
  }

  // Those that used the most CPU time.
  JsonArray to_json() const {
    std::vector<std::pair<Tenant, Total>> ranked(totals_.begin(), totals_.end());
    std::ranges::sort(ranked, std::greater(), [](const auto& it) { return it.second.cpu_ms; });
    ranked.resize(std::min(ranked.size(), kTenantsShown));
    JsonArray list;
    for (const auto& [tenant, total] : ranked) {
      list.add(JsonObject()
                   .add("caller", tenant.first)
                   .add("uid", total.uid)
                   .add("tenant", tenant.second)
                   .add("jobCount", total.jobs)
                   .add("errorCount", total.errors)
                   .add("cpuMs", total.cpu_ms));
    }
    return list;
  }

 private:
  using Tenant = std::pair<std::string, std::string>;
  struct Total {
    std::optional<std::int64_t> uid;
    std::int64_t jobs = 0;
    std::int64_t errors = 0;
    double cpu_ms = 0;
  };

  std::map<Tenant, Total> totals_;
};

// Visits the entries that match, and gives the warnings that belong with the result.
JsonArray visit_selected(Archive& archive, const Selection& selection, const Visitor& visit) {
  const Result<> scanned = archive.scan(
      selection.scope, [&](const Entry& entry) { return !selection.matches(entry) || visit(entry); });
  JsonArray warnings = JsonArray::of(archive.health().warnings());
  if (!scanned) warnings.add(scanned.error());
  return warnings;
}

}  // namespace

bool Selection::matches(const Entry& entry) const {
  if ((tenant && entry.tenant != *tenant) || (job_id && entry.job_id != *job_id)) return false;
  const std::string& code = entry.error_code;
  if (filter.empty()) return true;
  if (filter == "OK") return code.empty();
  if (filter == "USER") return !code.empty() && !entry.is_system_error;
  if (filter == "SYSTEM") return entry.is_system_error;
  if (filter == "OOM")
    return code == kind_of(ErrorCode::Memory).name || code == kind_of(ErrorCode::WorkerOomKilled).name;
  return code == filter;
}

Result<std::string> parse_filter(std::string_view written) {
  std::vector<std::string_view> names{"OK", "OOM", "USER", "SYSTEM"};
  for (const ErrorKind& kind : error_kinds()) names.push_back(kind.name);
  std::string filter(written);
  for (char& letter : filter) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  if (std::ranges::contains(names, filter)) return filter;
  return failure(
      "filter must be ok, timeout, oom, user, system or an error code; the nearest to \"{}\" is {}",
      printable(written), nearest_name(filter, names));
}

JsonObject list_jobs(Archive& archive, const Selection& selection, std::int64_t limit) {
  JsonArray jobs;
  std::int64_t found = 0;
  const JsonArray warnings = visit_selected(archive, selection, [&](const Entry& entry) {
    if (++found <= limit) jobs.add(entry.to_json());
    return found <= limit;
  });
  return JsonObject().add("jobs", jobs).add("more", found > limit).add("warnings", warnings);
}

JsonObject summarise_jobs(Archive& archive, const Selection& selection) {
  std::int64_t jobs = 0;
  std::int64_t errors = 0;
  std::int64_t system_errors = 0;
  std::int64_t tool_calls = 0;
  std::optional<std::int64_t> oldest;
  std::map<std::string, std::int64_t> by_code;
  Distribution wall, cpu, queue, memory;
  TenantTotals tenants;
  const JsonArray warnings = visit_selected(archive, selection, [&](const Entry& entry) {
    ++jobs;
    if (!entry.error_code.empty()) ++errors, ++by_code[entry.error_code];
    system_errors += entry.is_system_error ? 1 : 0;
    tool_calls += entry.stats.tool_calls;
    oldest = entry.ended_at_ms;
    const Timings timings(entry.stats);
    wall.add(timings.wall);
    queue.add(timings.queue);
    cpu.add(timings.cpu);
    memory.add(entry.stats.peak_memory_mb);
    tenants.add(entry);
    return true;
  });

  JsonObject codes;
  for (const auto& [code, count] : by_code) codes.add(code, count);
  return JsonObject()
      .add("oldestEndedAtMs", oldest)
      .add("jobCount", jobs)
      .add("okCount", jobs - errors)
      .add("userErrorCount", errors - system_errors)
      .add("systemErrorCount", system_errors)
      .add("errors", codes)
      .add("wallMs", wall.to_json())
      .add("cpuMs", cpu.to_json())
      .add("queueMs", queue.to_json())
      .add("peakMemoryMb", memory.to_json())
      .add("toolCalls", tool_calls)
      .add("tenants", tenants.to_json())
      .add("warnings", warnings);
}

}  // namespace sandboxd::history
