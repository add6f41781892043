#include "supervisor/process/keeper.h"

namespace sandboxd {
namespace {

// A child that lived this long was not part of a crash loop.
constexpr auto kStableAge = std::chrono::seconds(3);

}  // namespace

Keeper::Keeper(const Context& context, Recipe recipe, Handlers handlers)
    : context_(context),
      recipe_(std::move(recipe)),
      handlers_(std::move(handlers)),
      renewal_(context.loop, [this] { renew(); }) {}

void Keeper::dismiss(const std::string& reason) {
  report(std::unexpected(reason));
}

void Keeper::when_started(Done done) {
  if (serving_ || trouble_) return done(serving_ ? Result<>() : std::unexpected(*trouble_));
  awaiting_.push_back(std::move(done));
}

void Keeper::follow_config() {
  if (command_ != recipe_.command()) renew();
}

void Keeper::end_drained() {
  std::erase_if(draining_, [this](const auto& child) { return !recipe_.is_busy(*child); });
}

void Keeper::report(const Result<>& result) {
  for (const Done& done : std::exchange(awaiting_, {})) done(result);
}

Child::Handlers Keeper::begin(std::unique_ptr<Child> successor) {
  command_ = recipe_.command();
  renewal_.cancel();
  starting_ = std::move(successor);
  return {[this] { take_over(); },
          [this, child = starting_.get()](const std::string& reason) {
            if (child == serving_.get()) return on_lost(serving_, reason);
            if (child == starting_.get()) return on_lost(starting_, reason);
            context_.log.error(text("the replaced {} {}", recipe_.noun, reason), {recipe_.label});
          }};
}

void Keeper::adopt(std::unique_ptr<Child> child) {
  Child::Handlers handlers = begin(std::move(child));
  starting_->set_handlers(std::move(handlers));
  take_over();
}

void Keeper::renew(Done done) {
  if (done) awaiting_.push_back(std::move(done));
  Child::Handlers handlers = begin(recipe_.make());
  const Result<> started = starting_->start(
      command_, std::chrono::milliseconds(context_.config.pool.start_timeout_ms), std::move(handlers));
  if (started) return;
  starting_.reset();
  retry(started.error(), true);
}

void Keeper::take_over() {
  if (serving_) backoff_.reset();
  if (serving_ && recipe_.is_busy && recipe_.is_busy(*serving_)) draining_.push_back(std::move(serving_));
  serving_ = std::move(starting_);
  serving_since_ = Clock::now();
  trouble_.reset();
  if (const auto lifetime = recipe_.lifetime(); lifetime.count() > 0) renewal_.set(lifetime);
  context_.log.info(text("{} ready", recipe_.noun), {recipe_.label, {"pid", serving_->pid()}});
  handlers_.on_ready();
  report({});
}

void Keeper::on_lost(std::unique_ptr<Child>& lost, const std::string& reason) {
  const bool never_served = &lost == &starting_;
  if (!never_served && Clock::now() - serving_since_ > kStableAge) backoff_.reset();
  context_.loop.destroy_later(std::move(lost));
  retry(text("the {} {}", recipe_.noun, reason), never_served);
}

void Keeper::retry(const std::string& reason, bool never_served) {
  const auto delay = backoff_.next_delay();
  context_.log.error(reason, {recipe_.label, {"retryMs", delay.count()}});
  if (!starting_) renewal_.set(delay);
  if (never_served) report(std::unexpected(reason));
  // Jobs wait out a short gap, rather than being turned away.
  if (!never_served && delay < std::chrono::seconds(1)) return;
  trouble_ = reason;
  handlers_.on_trouble();
}

}  // namespace sandboxd
