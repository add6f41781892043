#include "supervisor/jobs/job_log.h"

#include <array>
#include <utility>

#include "base/strings.h"

namespace sandboxd {

std::optional<JsonObject> JobLog::add(EntryLevel level, std::string_view kind, std::string_view message) {
  constexpr auto kLevels =
      std::to_array<std::string_view>({"log", "info", "warn", "error", "debug", "status"});
  const std::size_t room = budget_.spend(kind.size() + message.size());
  if (budget_.exceeded() && room <= kind.size()) return std::nullopt;

  JsonObject entry;
  entry.add("level", kLevels[std::to_underlying(level)]);
  if (level == EntryLevel::Status) entry.add("kind", kind);
  entries_.add(entry.add("message", utf8_prefix(message, room - kind.size())));
  return entry;
}

}  // namespace sandboxd
