#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "supervisor/model/context.h"
#include "supervisor/process/backoff.h"
#include "supervisor/process/child.h"

namespace sandboxd {

// Keeps a child running: it restarts one that dies, with back-off and for ever, and renews one that is old. A
// child serves until its successor is ready.
class Keeper {
 public:
  struct Recipe {
    // What messages call the child, and the field that goes with them in the log.
    std::string_view noun;
    LogField label;
    std::function<std::unique_ptr<Child>()> make;
    // The program and its arguments, as the configuration now has them.
    std::function<std::vector<std::string>()> command;
    // Zero for a child that is never renewed.
    std::function<std::chrono::milliseconds()> lifetime;
    // Optional. A child that has a successor lives on while this holds, to finish its work.
    std::function<bool(const Child&)> is_busy;
  };

  struct Handlers {
    // A new child has taken over.
    Callback on_ready;
    // trouble() has changed.
    Callback on_trouble;
  };

  Keeper(const Context& context, Recipe recipe, Handlers handlers);
  // Tells those who wait for a child that none will come.
  void dismiss(const std::string& reason);

  // Starts a child, to be the first or to take over. `done` hears how that attempt went.
  using Done = std::function<void(const Result<>&)>;
  void renew(Done done = nullptr);

  // Takes over a child that is ready, and was started as the configuration now says.
  void adopt(std::unique_ptr<Child> child);

  // Says, at once if it can, whether there is a child.
  void when_started(Done done);

  // Renews, unless the latest child was started as the configuration now says.
  void follow_config();

  // Ends the children that have a successor, unless they are busy.
  void end_drained();
  bool is_draining() const { return !draining_.empty(); }

  bool is_running() const { return !command_.empty(); }

  // Null while there is none.
  Child* ready() const { return serving_.get(); }
  const Child* starting() const { return starting_.get(); }

  // Why the last start failed, until one succeeds. A single death is no trouble: the restart comes at once.
  const std::optional<std::string>& trouble() const { return trouble_; }

 private:
  void report(const Result<>& result);
  Child::Handlers begin(std::unique_ptr<Child> successor);
  void take_over();
  void on_lost(std::unique_ptr<Child>& lost, const std::string& reason);
  void retry(const std::string& reason, bool never_served);

  Context context_;
  Recipe recipe_;
  Handlers handlers_;
  // The program and its arguments.
  std::vector<std::string> command_;
  std::vector<Done> awaiting_;
  std::unique_ptr<Child> serving_;
  std::unique_ptr<Child> starting_;
  std::vector<std::unique_ptr<Child>> draining_;
  Clock::time_point serving_since_;
  std::optional<std::string> trouble_;
  Backoff backoff_;
  Timer renewal_;
};

}  // namespace sandboxd
