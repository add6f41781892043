// The client libraries have no build step, so their copies of the lists are written by hand.

#include <regex>
#include <set>

#include "base/os/files.h"
#include "base/strings.h"
#include "policy/errors.h"
#include "policy/limits.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

using Names = std::set<std::string>;

// The clients give this to a request that the daemon refused with a JSON-RPC error.
constexpr const char* kClientsOwnCode = "INVALID_REQUEST";

std::string client_source(std::string_view path) {
  return must(read_file(text("{}/{}", CLIENTS, path)));
}

std::string section(const std::string& source, std::string_view opening, std::string_view closing) {
  const std::size_t begin = source.find(opening);
  REQUIRE(begin != std::string::npos);
  return source.substr(begin, source.find(closing, begin) - begin);
}

Names captures(const std::string& source, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(source.begin(), source.end(), expression, 1), {}};
}

Names error_codes() {
  Names codes{kClientsOwnCode};
  for (const ErrorKind& kind : error_kinds()) codes.emplace(kind.name);
  return codes;
}

}  // namespace

TEST_CASE("the Node client declares every error code, and no other") {
  const std::string declared = section(client_source("node/src/protocol.d.ts"), "type ErrorCode", ";");
  CHECK(join(captures(declared, "\"([A-Z_]+)\""), " ") == join(error_codes(), " "));
}

TEST_CASE("each error code that a client makes or looks for is in the table") {
  for (const char* path : {"node/src/failures.js", "node/src/job.js", "node/src/daemon/client.js",
                           "node/src/daemon/connection.js", "python/src/sandboxd/_client.py",
                           "python/src/sandboxd/_outcome.py", "python/src/sandboxd/_session.py",
                           "sandboxctl/daemon/notebook.cc", "sandboxctl/mcp/explanation.cc"}) {
    // The only other words in capitals are errno values, environment variables and a ToolError's code.
    const Names used = captures(client_source(path), "\"(?!E|SANDBOXD_|INVALID_ARGUMENTS)([A-Z_]{4,})\"");
    CAPTURE(path);
    CHECK_FALSE(used.empty());
    for (const std::string& code : used) CHECK_MESSAGE(error_codes().contains(code), code);
  }
}

TEST_CASE("both clients declare every limit, and no other") {
  Names camel_case;
  Names snake_case;
  for (const LimitKind& kind : limit_kinds()) {
    camel_case.emplace(kind.name);
    snake_case.insert(lower_case(std::regex_replace(std::string(kind.name), std::regex("[A-Z]"), "_$&")));
  }
  const std::string node = section(client_source("node/src/protocol.d.ts"), "interface Limits", "}");
  CHECK(join(captures(node, R"((\w+)\?: number)"), " ") == join(camel_case, " "));
  const std::string python =
      section(client_source("python/src/sandboxd/_options.py"), "class Limits", "\nclass ");
  CHECK(join(captures(python, R"((\w+): int)"), " ") == join(snake_case, " "));
}

TEST_CASE("the Node client's engine knows the default and the ceiling of cpuMs") {
  const std::string declared = section(client_source("node/src/engine.js"), "const CPU_MS", ";");
  CHECK(std::regex_replace(declared, std::regex(R"((\d)_)"), "$1") ==
        text("const CPU_MS = {{ usual: {}, most: {} }}", Limits().cpu_ms, kDefaultCeilings.cpu_ms));
}

}  // namespace sandboxd::test
