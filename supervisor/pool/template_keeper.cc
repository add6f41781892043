#include "supervisor/pool/template_keeper.h"

namespace sandboxd {
namespace {

// A template that lived this long was not part of a crash loop.
constexpr auto kStableAge = std::chrono::seconds(3);

}  // namespace

TemplateKeeper::TemplateKeeper(const PoolContext& context, std::string profile, Handlers handlers)
    : context_(context),
      profile_(std::move(profile)),
      handlers_(std::move(handlers)),
      renewal_(context.loop, [this] { renew(); }) {}

std::vector<std::string> TemplateKeeper::configured_command() const {
  const Config& config = context_.config;
  const Profile& profile = config.profiles.at(profile_);
  std::vector<std::string> command =
      TemplateArguments{config.confinement.namespaces, context_.account, profile.warmup, profile.libraries}
          .format();
  command.insert(command.begin(), config.pool.worker_program);
  return command;
}

void TemplateKeeper::dismiss() {
  report(failure("the profile was removed"));
}

void TemplateKeeper::when_started(Done done) {
  if (serving_ || trouble_) return done(serving_ ? Result<>() : std::unexpected(*trouble_));
  awaiting_.push_back(std::move(done));
}

void TemplateKeeper::follow_config() {
  if (command_ != configured_command()) renew();
}

void TemplateKeeper::report(const Result<>& result) {
  for (const Done& done : std::exchange(awaiting_, {})) done(result);
}

void TemplateKeeper::renew(Done done) {
  if (done) awaiting_.push_back(std::move(done));
  command_ = configured_command();
  renewal_.cancel();
  // Shared, because the handler has to know its template before the template is made.
  const auto self = std::make_shared<TemplateProcess*>();
  const auto on_lost_template = [this, self](const std::string& reason) {
    on_lost(*self == serving_.get() ? serving_ : starting_, reason);
  };
  starting_ = std::make_unique<TemplateProcess>(
      context_.loop, context_.children, TemplateProcess::Handlers{[this] { take_over(); }, on_lost_template});
  *self = starting_.get();
  const Result<> started =
      starting_->start(command_, std::chrono::milliseconds(context_.config.pool.start_timeout_ms));
  if (started) return;
  starting_.reset();
  retry(started.error(), true);
}

void TemplateKeeper::take_over() {
  if (serving_) backoff_.reset();
  serving_ = std::move(starting_);
  serving_since_ = Clock::now();
  trouble_.reset();
  if (const auto lifetime = context_.config.pool.template_lifetime_ms)
    renewal_.set(std::chrono::milliseconds(lifetime));
  context_.log.info("template ready", {{"profile", profile_}, {"pid", serving_->pid()}});
  handlers_.on_ready();
  report({});
}

void TemplateKeeper::on_lost(std::unique_ptr<TemplateProcess>& lost, const std::string& reason) {
  const bool never_served = &lost == &starting_;
  if (!never_served && Clock::now() - serving_since_ > kStableAge) backoff_.reset();
  context_.loop.destroy_later(std::move(lost));
  retry("the template " + reason, never_served);
}

void TemplateKeeper::retry(const std::string& reason, bool never_served) {
  const auto delay = backoff_.next_delay();
  context_.log.error(reason, {{"profile", profile_}, {"retryMs", delay.count()}});
  if (!starting_) renewal_.set(delay);
  if (never_served) report(std::unexpected(reason));
  // Jobs wait out a short gap, rather than being turned away.
  if (!never_served && delay < std::chrono::seconds(1)) return;
  trouble_ = reason;
  handlers_.on_trouble();
}

}  // namespace sandboxd
