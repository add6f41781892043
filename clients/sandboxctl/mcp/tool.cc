#include "clients/sandboxctl/mcp/tool.h"

#include "clients/sandboxctl/mcp/definition.h"
#include "clients/sandboxctl/mcp/report.h"
#include "ipc/json/text.h"

namespace sandboxd::cli {
namespace {

struct Arguments {
  std::string code;
  std::string_view data;
  std::string profile = "default";
};

Result<Arguments> parse_arguments(std::string_view json) {
  Arguments parsed;
  bool has_code = false;
  const auto members = json_members(json);
  if (!members) return failure("they must be an object.");
  for (const auto& [name, value] : *members) {
    if (name == "data") {
      parsed.data = value;
    } else if (name == "code") {
      const auto code = json_string(value);
      if (!code) return failure("`code` must be a string.");
      parsed.code = *code;
      has_code = true;
    } else if (name != "profile") {
      return failure("the arguments are `code`, `data` and `profile`, and there is no `{}`.", name);
    } else if (value != "null" && value != R"("")") {
      // Models often fill in an argument that they mean to leave out.
      const auto profile = json_string(value);
      if (!profile) return failure("`profile` must be a string.");
      parsed.profile = *profile;
    }
  }
  if (!has_code) return failure("`code` is required: the JavaScript to run, as a string.");
  return parsed;
}

}  // namespace

void JavascriptTool::list(const Respond& respond) {
  const auto finish = [this, respond](std::string_view status, std::string_view described) {
    const JsonValue description(described);
    is_list_partial_ = !description["ok"].is_true();
    const JsonObject tool = define_tool(JsonValue(status), description, options_);
    respond(JsonObject().add("tools", JsonArray().add(tool)).str());
  };
  client_.request("status", "{}", [this, finish](const Attempt<std::string>& status) {
    if (!status) return finish("{}", "{}");
    // Only the default profile is described: to describe another would start it.
    client_.request("describe", options_.terms.environment.str(),
                    [finish, status](const Attempt<std::string>& described) {
                      finish(*status, described.value_or("{}"));
                    });
  });
}

std::shared_ptr<Job> JavascriptTool::call(std::string_view arguments, const Respond& respond) {
  auto parsed = parse_arguments(arguments);
  if (!parsed) {
    respond(report_bad_arguments(parsed.error()));
    return nullptr;
  }
  Notebook* notebook = options_.keeps_state ? &notebook_for(parsed->profile) : nullptr;
  auto job = std::make_shared<Job>();
  job->params.add("code", parsed->code);
  if (!parsed->data.empty()) job->params.add("data", RawJson{parsed->data});
  job->answer = [this, respond, notebook, self = job.get(),
                 code = std::move(parsed->code)](const Attempt<std::string>& answer) {
    // What a cancelled job lost is left for the next call to tell.
    if (self->is_cancelled) return;
    const Loss loss = notebook != nullptr ? notebook->take_loss() : Loss::Nothing;
    respond(report_answer(answer, code, loss, options_.max_output_bytes));
  };
  if (notebook != nullptr) {
    notebook->run(job);
  } else {
    job->params.add("profile", parsed->profile)
        .add("limits", options_.terms.limits)
        .add_members(options_.terms.environment);
    run_job(client_, job);
  }
  return job;
}

void JavascriptTool::close_sessions() {
  for (auto& [profile, notebook] : notebooks_) notebook.close();
}

Notebook& JavascriptTool::notebook_for(const std::string& profile) {
  std::string terms = JsonObject(options_.terms.open).add("profile", profile).str();
  return notebooks_.try_emplace(profile, client_, std::move(terms)).first->second;
}

}  // namespace sandboxd::cli
