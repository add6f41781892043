#include "supervisor/api/execute_params.h"

#include "ipc/json/text.h"
#include "ipc/json/writer.h"
#include "supervisor/api/environment_params.h"
#include "supervisor/api/params.h"
#include "supervisor/api/tools/entries.h"
#include "supervisor/jobs/session.h"

namespace sandboxd {
namespace {

void read_tools(Params& params, JobRequest& request) {
  // All of it is read at once, so it has less room than in `describe`.
  const auto list = read_tool_list(params, kMiB, ": execute needs only each name and needsApproval");
  for (ToolEntries entries(list ? list->view() : "[]"); !entries.is_done();) {
    auto entry = entries.next();
    if (!entry) return params.reject(entry.error());
    if (entry->needs_approval) request.tools_needing_approval.insert(entry->name);
    request.tools.push_back(std::move(entry->name));
  }
}

constexpr std::size_t kMostCollectPaths = 1024;

// What `files` holds is read on a disk thread, as it may be as large as a request.
void read_files(Params& params, JobRequest& request) {
  if (const JsonText* files = params.raw("files"); files != nullptr && files->text.view() != "null") {
    if (!files->text.view().starts_with('{'))
      params.reject("files must be an object from path to text or bytes");
    if (files->text.view() != "{}") request.files = files->text;
  }
  const auto collect = params.token("collect");
  if (!collect) return;
  request.collect.emplace();
  request.collect_bytes = collect->size();
  const auto elements = json_elements(*collect).value_or(std::vector<std::string_view>{""});
  if (elements.size() > kMostCollectPaths)
    return params.reject(text("collect has more than {} paths: name their folder", kMostCollectPaths));
  for (const std::string_view element : elements) {
    request.collect->push_back(json_string(element).value_or(""));
    if (request.collect->back().empty())
      return params.reject("collect must be an array of paths, none of them empty");
  }
}

}  // namespace

Result<JobRequest> parse_execute_params(const Members& members, const Config& config,
                                        const TermsOf& terms_of) {
  Params params(members);
  JobRequest request;
  if (const JsonText* code = params.raw("code")) request.code = code->text;
  if (!request.code.view().starts_with('"')) params.reject("code is required, and must be a string");
  if (const JsonText* data = params.raw("data")) request.data = *data;
  if (const JsonText* globals = params.raw("globals"); globals != nullptr && globals->text.view() != "null") {
    if (!globals->text.view().starts_with('{')) params.reject("globals must be an object");
    request.globals = *globals;
  }
  request.limits = params.limits(config.ceilings);
  read_tools(params, request);
  request.stream = params.boolean("stream").value_or(false);
  const auto tenant = params.string("tenant");
  request.tenant = tenant.value_or("");
  request.names_tenant = tenant.has_value();
  request.profile = params.string("profile").value_or("");
  request.session = params.string("session");
  request.allows_reuse = params.one_of("isolation", {"process", "tenant"}) == "tenant";
  if (request.allows_reuse && (request.tenant.empty() || request.session))
    params.reject(R"(isolation "tenant" needs a tenant, and no session)");
  std::string language = params.language();
  const auto form = params.one_of("form", {"auto", "body", "repl"});
  Environment environment = read_environment(params);
  read_files(params, request);
  RETURN_IF_FAILED(params.finish());
  for (SharedText* held : {&request.code, &request.data.text, &request.globals.text, &request.files})
    *held = held->detached();

  const SessionTerms* terms = terms_of ? terms_of(request) : nullptr;
  if (terms != nullptr) environment.inherit(terms->environment);
  request.network = environment.network;
  auto profile = choose_profile(config.profiles, request.profile, language,
                                terms != nullptr ? terms->profile : kDefaultProfile);
  RETURN_IF_FAILED(profile);
  request.profile = std::move(*profile);
  request.language = language_of(config.profiles, request.profile);
  if (request.language != kJavascript) language = request.language;
  if (!language.empty() || form || !request.tools.empty() || !environment.is_empty()) {
    JsonObject options;
    if (!language.empty()) options.add("language", language);
    options.add_present("form", form).add("tools", JsonArray::of(request.tools));
    environment.add_to(options);
    request.options = std::move(options).str();
  }
  return request;
}

}  // namespace sandboxd
