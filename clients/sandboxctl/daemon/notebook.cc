#include "clients/sandboxctl/daemon/notebook.h"

namespace sandboxd::cli {
namespace {

bool is_ok(const Attempt<std::string>& answer) {
  return answer && JsonValue(*answer)["ok"].is_true();
}

std::string error_code(const JsonValue& outcome) {
  return outcome["error"]["code"].string();
}

// The outcome of a job that never reached the daemon.
std::string aborted() {
  const auto error = JsonObject()
                         .add("code", "ABORTED")
                         .add("message", "The job was cancelled.")
                         .add("isSystemError", false);
  return JsonObject().add("ok", false).add("error", error).str();
}

void execute(Client& client, const std::shared_ptr<Job>& job, std::string_view params, Client::Answer then) {
  const auto id = client.request(
      "execute", params,
      [job, then = std::move(then)](const Attempt<std::string>& answer) {
        job->request.reset();
        then(answer);
      },
      job->on_event);
  if (id) job->request = id;
}

}  // namespace

std::string_view describe_loss(Loss loss) {
  switch (loss) {
    case Loss::Variables:
      return "the session's state was reset: earlier variables are gone, and files remain";
    case Loss::Session:
      return "the session had expired or ended, so a new one was opened: earlier variables and temporary "
             "files are gone";
    default: return "";
  }
}

void run_job(Client& client, const std::shared_ptr<Job>& job) {
  execute(client, job, std::move(job->params).str(), job->answer);
}

void cancel_job(Client& client, Job& job) {
  job.is_cancelled = true;
  if (job.request) client.cancel(*job.request);
}

void Notebook::open(Client::Answer answer) {
  client_.request("session.open", terms_,
                  [this, then = std::move(answer)](const Attempt<std::string>& opened) {
                    if (is_ok(opened)) session_ = JsonValue(*opened)["session"].string();
                    if (is_closed_) close();
                    then(opened);
                  });
}

void Notebook::run(std::shared_ptr<Job> job) {
  jobs_.push_back(std::move(job));
  if (jobs_.size() == 1) start_first();
}

void Notebook::close() {
  is_closed_ = true;
  // A session does not outlive its daemon, and none is started just to hear that.
  if (session_.empty() || !client_.is_connected()) return;
  client_.request("session.close", JsonObject().add("session", std::exchange(session_, "")).str(),
                  [](const auto&) {});
}

Loss Notebook::take_loss(const std::string& profile) {
  const bool has_lost_variables = std::exchange(variables_[profile].are_lost, false);
  if (std::exchange(is_session_lost_, false)) return Loss::Session;
  return has_lost_variables ? Loss::Variables : Loss::Nothing;
}

void Notebook::start_first() {
  if (is_closed_ || jobs_.front()->is_cancelled) return finish_first(aborted());
  if (!session_.empty()) return execute_first();
  open([this](const Attempt<std::string>& opened) { is_ok(opened) ? start_first() : finish_first(opened); });
}

void Notebook::execute_first() {
  const std::shared_ptr<Job> job = jobs_.front();
  execute(client_, job, JsonObject(job->params).add("session", session_).str(),
          [this](const Attempt<std::string>& answer) {
            if (!answer) return finish_first(answer);
            const JsonValue outcome(*answer, "value");
            if (error_code(outcome) != "SESSION_NOT_FOUND") {
              note_reset(outcome, jobs_.front()->profile);
              return finish_first(answer);
            }
            // The job did not run, so it is safe to send again.
            session_.clear();
            is_session_lost_ = true;
            variables_.clear();
            std::exchange(has_reopened_, true) ? finish_first(answer) : start_first();
          });
}

void Notebook::finish_first(const Attempt<std::string>& answer) {
  has_reopened_ = false;
  jobs_.front()->answer(answer);
  jobs_.pop_front();
  // In a loop, so that a long queue of cancelled jobs takes no stack.
  for (; !jobs_.empty() && jobs_.front()->is_cancelled; jobs_.pop_front()) jobs_.front()->answer(aborted());
  if (!jobs_.empty()) start_first();
}

void Notebook::note_reset(const JsonValue& outcome, const std::string& profile) {
  const std::string code = error_code(outcome);
  const bool has_kept_worker = code.empty() || code == "SYNTAX" || code == "RUNTIME";
  const bool is_reset = outcome["stateReset"].is_true();
  Variables& variables = variables_[profile];
  if (is_reset && !(variables.expects_reminder && has_kept_worker)) variables.are_lost = true;
  variables.expects_reminder = is_reset && !has_kept_worker;
}

}  // namespace sandboxd::cli
