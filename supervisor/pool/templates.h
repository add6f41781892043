#pragma once

#include <list>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "supervisor/pool/template_process.h"
#include "supervisor/process/keeper.h"

namespace sandboxd {

// All of it outlives the pools.
struct PoolContext : Context {
  Children& children;
  Workers& workers;
  Account account;
};

// One profile's templates. A template forks on one thread, so more are started while jobs wait for its forks.
// They end when the first is replaced, and so are never older than it.
class Templates {
 public:
  // `handlers` are those of the first.
  Templates(const PoolContext& context, const std::string& profile, Keeper::Handlers handlers);

  Keeper& first() { return keepers_.front(); }
  const std::list<Keeper>& all() const { return keepers_; }
  bool is_any_ready() const { return least_busy() != nullptr; }

  // One must be ready.
  void fork(Workers::PendingFork pending, ForkRequest request);
  // Replaces the template that has yet to fork `worker`, if there is one.
  void give_up_on(const Worker* worker, const std::string& reason);
  // Why the latest fork of any of them failed; empty if it did not.
  std::string fork_error() const;

 private:
  auto ready() const {
    return keepers_ | std::views::transform([](const Keeper& keeper) {
             return static_cast<TemplateProcess*>(keeper.ready());
           }) |
           std::views::filter([](const TemplateProcess* process) { return process != nullptr; });
  }
  TemplateProcess* least_busy() const;
  Keeper::Recipe recipe() const;
  TemplateSource source() const { return TemplateSource::of(context_.config, context_.account, profile_); }

  PoolContext context_;
  std::string profile_;
  std::list<Keeper> keepers_;
};

}  // namespace sandboxd
