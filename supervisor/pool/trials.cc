#include "supervisor/pool/trials.h"

namespace sandboxd {

TrialRunner::TrialRunner(const PoolContext& context)
    : context_(context), next_(context.loop, [this] { start_next(); }) {}

void TrialRunner::run(Trials trials, std::chrono::milliseconds patience, Done done) {
  trials_ = std::move(trials);
  started_ = 0;
  patience_ = patience;
  done_ = std::move(done);
  start_next();
}

void TrialRunner::start_next() {
  if (started_ == trials_.size()) return std::exchange(done_, nullptr)(std::exchange(trials_, {}));
  const std::size_t index = started_++;
  Trial& trial = trials_[index];
  trial.process = std::make_unique<TemplateProcess>(context_.loop, context_.children, trial.source);
  const Result<> started = trial.process->start(
      trial.source.command, patience_,
      {[this] { next_.set(Clock::duration()); }, std::bind_front(&TrialRunner::on_lost, this, index)});
  if (!started) on_lost(index, "did not start: " + started.error());
}

// It may be one that was ready, and was waiting for the later ones.
void TrialRunner::on_lost(std::size_t index, const std::string& reason) {
  trials_[index].fault = "the template " + reason;
  context_.loop.destroy_later(std::move(trials_[index].process));
  if (index + 1 == started_) next_.set(Clock::duration());
}

}  // namespace sandboxd
