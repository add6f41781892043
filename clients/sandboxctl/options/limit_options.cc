#include "clients/sandboxctl/options/limit_options.h"

#include <algorithm>

#include "policy/config/codecs.h"

namespace sandboxd::cli {
namespace {

// No command asks for approval.
bool has_option(const LimitKind& kind, LimitOptions::Tools tools) {
  if (kind.field == &Limits::approval_wait_ms) return false;
  return tools == LimitOptions::Tools::Included ||
         (kind.field != &Limits::tool_wait_ms && kind.field != &Limits::max_tool_calls);
}

std::string option_name(const LimitKind& kind) {
  std::string name = text("--{}", kind.key);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string show(const LimitKind& kind, std::int64_t amount) {
  return codecs::show_quantity(kind.quantity, amount);
}

Result<std::int64_t> parse_limit(const LimitKind& kind, std::string_view written) {
  auto amount = codecs::parse_quantity(kind.quantity, written);
  RETURN_IF_FAILED(amount);
  if (*amount >= kind.minimum && *amount <= kind.maximum) return amount;
  return failure("{} is out of range: it must be from {} to {}", written, show(kind, kind.minimum),
                 show(kind, kind.maximum));
}

}  // namespace

void LimitOptions::add_to(std::vector<Option>& options) {
  for (const LimitKind& kind : limit_kinds()) {
    if (!has_option(kind, tools_)) continue;
    options.push_back({.names = option_name(kind),
                       .target = &written_[kind.key],
                       .value_name = kind.quantity == Quantity::Milliseconds ? "DURATION"
                                     : kind.quantity == Quantity::Count      ? "N"
                                                                             : "SIZE",
                       .help = Limits().*kind.field == 0 ? text("The {}", kind.meaning)
                                                         : text("The {}, such as {}", kind.meaning,
                                                                show(kind, Limits().*kind.field)),
                       .group = "Limits"});
  }
}

Result<ChosenLimits> LimitOptions::parse() const {
  ChosenLimits chosen;
  for (const LimitKind& kind : limit_kinds()) {
    const auto written = written_.find(kind.key);
    if (written == written_.end() || !written->second) continue;
    const auto amount = parse_limit(kind, *written->second);
    if (!amount) return failure("{}: {}", option_name(kind), amount.error());
    chosen.json.add(kind.name, *amount);
    if (*amount > kDefaultCeilings.*kind.field) {
      chosen.settings.push_back(text("ceilings.{}={}", kind.key, show(kind, *amount)));
    }
  }
  return chosen;
}

std::string with_limit_options(std::string message, LimitOptions::Tools tools) {
  for (const LimitKind& kind : limit_kinds()) {
    const std::size_t at = message.find(kind.name);
    if (at == std::string::npos || !has_option(kind, tools)) continue;
    const std::size_t end = at + kind.name.size();
    message.insert(message[end] == '`' ? end + 1 : end, " / " + option_name(kind));
  }
  return message;
}

}  // namespace sandboxd::cli
