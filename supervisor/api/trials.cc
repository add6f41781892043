#include "supervisor/api/trials.h"

#include <algorithm>

#include "ipc/json/writer.h"
#include "supervisor/api/params.h"

namespace sandboxd {
namespace {

// The defaults may be too short for a trial, on a slow host or by the operator's choice.
constexpr std::int64_t kAmpleTrialMs = 30'000;
constexpr std::int64_t kTrialMemoryMb = 32;

struct DoctorTrial {
  std::string_view name;
  // Each is bounded, so that it does no harm where the limit fails.
  std::string_view code;
  std::int64_t timeout_ms = kAmpleTrialMs;
};

constexpr auto kTrials = std::to_array<DoctorTrial>({
    {"value", "() => 6 * 7"},
    {"timeout", "() => { for (const end = Date.now() + 20000; Date.now() < end; ); }", 200},
    {"memory",
     "() => { const held = []; while (held.length < 128) held.push(new Uint8Array(1 << 20).fill(1)); }"},
    {"wait", "() => { console.log('ready'); return new Promise((wake) => setTimeout(wake, 20000)); }"},
});

}  // namespace

Result<Members> execute_params_for_trial(const Members& members, const Limits& ceilings) {
  Params params(members);
  const auto* trial = std::ranges::find(kTrials, params.required_string("name"), &DoctorTrial::name);
  if (trial == kTrials.end()) params.reject("name must be value, timeout, memory or wait");
  const std::string tenant = params.string("tenant").value_or("");
  RETURN_IF_FAILED(params.finish());

  JsonObject limits;
  limits.add("timeoutMs", std::min(trial->timeout_ms, ceilings.timeout_ms))
      .add("cpuMs", std::min(trial->timeout_ms, ceilings.cpu_ms))
      .add("memoryMb", std::min(kTrialMemoryMb, ceilings.memory_mb));
  return Members{{"code", {SharedText(quote_json(trial->code))}},
                 {"tenant", {SharedText(quote_json(tenant))}},
                 {"limits", {SharedText(limits.str())}},
                 {"stream", {SharedText("true")}}};
}

}  // namespace sandboxd
