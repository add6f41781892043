#include "supervisor/api/execute_params.h"

#include "ipc/json/text.h"
#include "ipc/json/writer.h"
#include "supervisor/api/params.h"

namespace sandboxd {
namespace {

std::vector<std::string> read_tools(Params& params) {
  constexpr std::size_t kLongestName = 256;
  const auto elements = json_elements(params.token("tools").value_or("[]"));
  std::vector<std::string> names;
  for (const std::string_view element : elements.value_or(std::vector<std::string_view>{""})) {
    names.push_back(json_string(element).value_or(""));
    if (names.back().empty() || names.back().size() > kLongestName) {
      params.reject(text("tools must be an array of names, each of 1 to {} bytes", kLongestName));
      break;
    }
  }
  return names;
}

}  // namespace

Result<JobRequest> parse_execute_params(const Members& members, const Limits& ceilings) {
  Params params(members);
  JobRequest request;
  if (const JsonText* code = params.raw("code")) request.code = code->text;
  if (!request.code.view().starts_with('"')) params.reject("code is required, and must be a string");
  if (const JsonText* data = params.raw("data")) request.data = *data;
  if (const JsonText* globals = params.raw("globals"); globals != nullptr && globals->text.view() != "null") {
    if (!globals->text.view().starts_with('{')) params.reject("globals must be an object");
    request.globals = *globals;
  }
  request.limits = params.limits(ceilings);
  request.tools = read_tools(params);
  request.stream = params.boolean("stream").value_or(false);
  const auto tenant = params.string("tenant");
  request.tenant = tenant.value_or("");
  request.names_tenant = tenant.has_value();
  request.profile = params.string("profile").value_or("");
  request.session = params.string("session");
  const auto language = params.one_of("language", {"javascript", "typescript"});
  const auto form = params.one_of("form", {"auto", "body"});
  RETURN_IF_FAILED(params.finish());
  for (SharedText* held : {&request.code, &request.data.text, &request.globals.text})
    *held = held->detached();

  if (language || form || !request.tools.empty()) {
    request.options = JsonObject()
                          .add_present("language", language)
                          .add_present("form", form)
                          .add("tools", JsonArray::of(request.tools))
                          .str();
  }
  return request;
}

}  // namespace sandboxd
