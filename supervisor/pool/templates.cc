#include "supervisor/pool/templates.h"

#include <algorithm>

#include "ipc/build_id.h"

namespace sandboxd {
namespace {

// A template with this many forks to make is what holds jobs up.
constexpr std::size_t kLongBacklog = 4;

}  // namespace

Templates::Templates(const PoolContext& context, const std::string& profile, Keeper::Handlers handlers)
    : context_(context), profile_(profile) {
  handlers.on_ready = [this, on_ready = std::move(handlers.on_ready)] {
    keepers_.erase(std::next(keepers_.begin()), keepers_.end());
    file_times_ = file_times();
    on_ready();
  };
  keepers_.emplace_back(context_, recipe(), std::move(handlers));
}

Keeper::Recipe Templates::recipe() const {
  return {
      .noun = "template",
      .label = {"profile", profile_},
      .make = [this] { return std::make_unique<TemplateProcess>(context_.loop, context_.children); },
      .command = [this] { return command(); },
      .lifetime = [this] { return std::chrono::milliseconds(context_.config.pool.template_lifetime_ms); }};
}

std::vector<std::string> Templates::command() const {
  const Config& config = context_.config;
  // The configuration was checked when it was read.
  const ProfileContents profile = contents_of(config.profiles, profile_).value();
  std::vector<std::string> words =
      TemplateArguments{config.confinement.namespaces, context_.account, profile.warmups, profile.libraries}
          .format(build_id());
  words.insert(words.begin(), config.pool.worker_program);
  return words;
}

std::vector<std::filesystem::file_time_type> Templates::file_times() const {
  const Profile& profile = context_.config.profiles.at(profile_);
  std::error_code missing;
  std::vector times{std::filesystem::last_write_time(profile.warmup, missing)};
  for (const Library& library : profile.libraries)
    times.push_back(std::filesystem::last_write_time(library.path, missing));
  return times;
}

TemplateProcess* Templates::least_busy() const {
  auto processes = ready();
  return processes.empty() ? nullptr : *std::ranges::min_element(processes, {}, &TemplateProcess::backlog);
}

void Templates::fork(Workers::PendingFork pending, ForkRequest request) {
  TemplateProcess& source = *least_busy();
  source.fork(std::move(pending), request);
  // While the first is being replaced, another would have different settings or would end at once.
  const bool is_settled =
      keepers_.back().ready() != nullptr && first().starting() == nullptr && !first().trouble();
  if (request != ForkRequest::Ahead && source.backlog() >= kLongBacklog && is_settled &&
      std::ssize(keepers_) < context_.config.pool.max_templates && file_times() == file_times_)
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
