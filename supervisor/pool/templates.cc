#include "supervisor/pool/templates.h"

#include <algorithm>

namespace sandboxd {
namespace {

// A template with this many forks to make is what holds jobs up.
constexpr std::size_t kLongBacklog = 4;

}  // namespace

Templates::Templates(const PoolContext& context, const std::string& profile, Keeper::Handlers handlers)
    : context_(context), profile_(profile) {
  handlers.on_ready = [this, on_ready = std::move(handlers.on_ready)] {
    keepers_.erase(std::next(keepers_.begin()), keepers_.end());
    on_ready();
  };
  keepers_.emplace_back(context_, recipe(), std::move(handlers));
}

Keeper::Recipe Templates::recipe() const {
  return {
      .noun = "template",
      .label = {"profile", profile_},
      .make =
          [this] { return std::make_unique<TemplateProcess>(context_.loop, context_.children, source()); },
      .command = [this] { return source().command; },
      .lifetime = [this] { return std::chrono::milliseconds(context_.config.pool.template_lifetime_ms); }};
}

TemplateProcess* Templates::least_busy() const {
  auto processes = ready();
  return processes.empty() ? nullptr : *std::ranges::min_element(processes, {}, &TemplateProcess::backlog);
}

void Templates::fork(Workers::PendingFork pending, ForkRequest request) {
  TemplateProcess& chosen = *least_busy();
  chosen.fork(std::move(pending), request);
  // While the first is being replaced, another would have different settings or would end at once.
  const bool is_settled =
      keepers_.back().ready() != nullptr && first().starting() == nullptr && !first().trouble();
  // Were another to load newer files, jobs would get either version by chance.
  if (request != ForkRequest::Ahead && chosen.backlog() >= kLongBacklog && is_settled &&
      std::ssize(keepers_) < context_.config.pool.max_templates && source() == chosen.source())
    keepers_.emplace_back(context_, recipe(), Keeper::Handlers{[] {}, [] {}}).renew();
}

void Templates::give_up_on(const Worker* worker, const std::string& reason) {
  for (TemplateProcess* process : ready()) {
    if (process->owes(worker)) process->give_up(reason);
  }
}

std::string Templates::fork_error() const {
  for (const TemplateProcess* process : ready()) {
    if (!process->fork_error().empty()) return process->fork_error();
  }
  return "";
}

}  // namespace sandboxd
