#pragma once

#include <filesystem>

#include "tests/support/sessions.h"

namespace sandboxd::test {

// A session whose scripts have `fs`, and `codeOf(action)`: the code of what it throws, or "ok".
struct FileSession : OpenSession {
  using OpenSession::OpenSession;

  // The job's value, or its whole error.
  Json eval(const std::string& code, std::string_view more = {});

  // `more` is further members as JSON text.
  std::string params(std::string_view path, std::string_view more = {}) const;
  Json file(std::string_view verb, std::string_view path, std::string_view more = {});
  Json write(std::string_view path, std::string_view content);
  // The error code of a file method, or "ok".
  std::string code_of(std::string_view verb, std::string_view path, std::string_view more = {});
};

// Settings for a persistent workspace named "shared" that the test's own user may write.
std::vector<std::string> shared_workspace(const std::string& path, std::vector<std::string> more = {});
Json in_shared();

// Every path beneath `folder` whose last part is `name`.
std::vector<std::filesystem::path> find_all(const std::string& folder, std::string_view name);

}  // namespace sandboxd::test
