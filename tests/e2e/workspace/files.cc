#include "tests/e2e/workspace/files.h"

#include "tests/support/running_jobs.h"

namespace sandboxd::test {

Json FileSession::eval(const std::string& code, std::string_view more) {
  const std::string prelude = R"(
    var fs = require("fs");
    var codeOf = (action) => { try { action(); return "ok"; } catch (error) { return error.code; } };
  )";
  const Json outcome = run({prelude + code, "", no_hurry(), std::string(more)});
  return outcome["ok"] == true ? outcome["value"] : outcome["error"];
}

std::string FileSession::params(std::string_view path, std::string_view more) const {
  return text(R"({{"session": "{}", "path": {}{}{}}})", id, Json(path).str(), more.empty() ? "" : ", ", more);
}

Json FileSession::file(std::string_view verb, std::string_view path, std::string_view more) {
  return client.result(client.request(text("file.{}", verb), params(path, more)));
}

Json FileSession::write(std::string_view path, std::string_view content) {
  return file("write", path, "\"content\": " + Json(content).str());
}

std::string FileSession::code_of(std::string_view verb, std::string_view path, std::string_view more) {
  const Json result = file(verb, path, verb == "write" && more.empty() ? R"("content": "x")" : more);
  return result["ok"] == true ? "ok" : result["error"]["code"].string();
}

std::vector<std::string> shared_workspace(const std::string& path, std::vector<std::string> more) {
  more.insert(more.begin(),
              {"workspaces.shared.path=" + path, text("workspaces.shared.users=[{}]", ::geteuid()),
               "workspaces.shared.writable=true"});
  return more;
}

Json in_shared() {
  return {{"workspace", "shared"}};
}

std::vector<std::filesystem::path> find_all(const std::string& folder, std::string_view name) {
  std::vector<std::filesystem::path> found;
  // The daemon may be removing what this walks over.
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator each(folder, error); !error && each != end(each);
       each.increment(error)) {
    if (each->path().filename() == name) found.push_back(each->path());
  }
  return found;
}

}  // namespace sandboxd::test
