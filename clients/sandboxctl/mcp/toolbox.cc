#include "clients/sandboxctl/mcp/toolbox.h"

#include <algorithm>

#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/mcp/protocol.h"
#include "clients/sandboxctl/terminal/messages.h"

namespace sandboxd::cli {
namespace {

// A model can do nothing about it, so the user is told.
JsonValue described_in(const Attempt<std::string>& answer) {
  JsonValue result(answer.value_or("{}"));
  if (!result["ok"].is_true())
    print_warning("the tools cannot be described in full: " +
                  (answer ? refusal_in(result) : answer.error()).message);
  return result;
}

}  // namespace

Toolbox::Toolbox(Client& client, WrappedServers& wrapped, ToolOptions options)
    : client_(client),
      wrapped_(wrapped),
      options_(std::move(options)),
      notebooks_(client, options_.terms.open.str()) {
  if (!wrapped_.is_empty()) client_.serve_tools(std::bind_front(&WrappedServers::call, &wrapped_));
}

std::vector<std::string_view> Toolbox::names() const {
  std::vector<std::string_view> names(kRunners.size());
  std::ranges::transform(kRunners, names.begin(), &Runner::name);
  if (!wrapped_.is_empty()) names.push_back(kSearchTool);
  return names;
}

void Toolbox::list(std::string version, TakeList take) {
  wrapped_.when_started([this, version = std::move(version), take = std::move(take)] {
    gather_facts([this, version, take, revision = wrapped_.revision()](const SandboxFacts& facts) {
      is_list_partial_ = !facts.status["ok"].is_true();
      listed_revision_ = revision;
      take(define_tools(facts, options_, version), facts.described["ok"].is_true());
    });
  });
}

// Only the default profile is described: to describe another would start it.
void Toolbox::gather_facts(std::function<void(const SandboxFacts&)> then) {
  client_.request("status", "{}", [this, then = std::move(then)](const Attempt<std::string>& status) {
    const auto facts = std::make_shared<SandboxFacts>(JsonValue(status.value_or("{}")));
    facts->wrapped = wrapped_.summary();
    if (!status) return then(*facts);
    const auto terms = JsonObject(options_.terms.environment).add("limits", options_.terms.limits);
    client_.request("describe", terms.str(), [this, then, facts](const Attempt<std::string>& described) {
      facts->described = described_in(described);
      if (!described || wrapped_.is_empty()) return then(*facts);
      const auto tools = JsonObject().add("tools", wrapped_.entries()).add("toolSearch", kSearchTool);
      client_.request("describe", tools.str(), [then, facts](const Attempt<std::string>& with_tools) {
        facts->with_tools = described_in(with_tools);
        then(*facts);
      });
    });
  });
}

bool Toolbox::take_list_changed() {
  if (!listed_revision_) return false;
  if (listed_revision_ == wrapped_.revision() && !(is_list_partial_ && client_.is_connected())) return false;
  listed_revision_.reset();
  return true;
}

std::shared_ptr<Job> Toolbox::call(const Call& call) {
  const auto* runner = std::ranges::find(kRunners, call.name, &Runner::name);
  if (runner == kRunners.end()) {
    search(call);
    return nullptr;
  }
  const bool takes_session = options_.keeps_state && call.version >= mcp::kStatelessVersion;
  auto parsed = parse_run_arguments(*runner, call.arguments, takes_session, attachments_);
  if (!parsed) {
    call.respond(report_bad_arguments(parsed.error(), call.version));
    return nullptr;
  }
  const auto job = std::make_shared<Job>(Job{
      .params = std::move(parsed->params), .on_event = call.on_log, .profile = std::move(parsed->profile)});
  if (call.on_log) job->params.add("stream", true);
  const ReportTerms terms{.version = call.version,
                          .cap = options_.max_output_bytes,
                          .code = std::move(parsed->code),
                          .is_shell = runner->language == "shell",
                          .collect = std::move(parsed->collect),
                          .session = std::move(parsed->session)};
  wrapped_.when_started([this, job, terms, respond = call.respond] {
    if (!job->is_cancelled) run(job, terms, respond);
  });
  return job;
}

void Toolbox::run(const std::shared_ptr<Job>& job, ReportTerms terms,
                  std::function<void(JsonObject)> respond) {
  Notebook* notebook = options_.keeps_state ? &notebooks_.of_connection() : nullptr;
  if (options_.keeps_state && terms.version >= mcp::kStatelessVersion) {
    if (terms.session.empty()) terms.session = notebooks_.open();
    notebook = notebooks_.use(terms.session);
    if (notebook == nullptr) {
      return respond(
          report_bad_arguments("that `session` is unknown or has been closed, with its variables and "
                               "temporary files. Leave it out to "
                               "start a new one.",
                               terms.version));
    }
  }
  if (!wrapped_.is_empty()) job->params.add("tools", wrapped_.names());
  job->answer = [this, notebook, self = job.get(), terms = std::move(terms),
                 respond = std::move(respond)](const Attempt<std::string>& answer) {
    // What a cancelled job lost is left for the next call to tell.
    if (self->is_cancelled) return;
    const Loss loss = notebook != nullptr ? notebook->take_loss(self->profile) : Loss::Nothing;
    respond(report_answer(answer, terms, loss, attachments_));
  };
  if (notebook != nullptr) return notebook->run(job);
  job->params.add("limits", options_.terms.limits).add_members(options_.terms.environment);
  run_job(client_, job);
}

void Toolbox::search(const Call& call) {
  const auto params = parse_search_arguments(call.arguments);
  // It has no schema for structured content.
  if (!params) return call.respond(report_bad_arguments(params.error(), ""));
  wrapped_.when_started([this, params = *params, respond = call.respond] {
    client_.request("tools.search", JsonObject(params).add("tools", wrapped_.entries()).str(),
                    [respond](const Attempt<std::string>& answer) { respond(report_search(answer)); });
  });
}

}  // namespace sandboxd::cli
