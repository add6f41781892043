#include "tests/support/cases.h"

#include <algorithm>

#include "base/strings.h"
#include "policy/errors.h"

namespace sandboxd::test {
namespace {

void check_error(const Json& error, const Expected& expected) {
  const std::string code = error["code"].string();
  CHECK_MESSAGE(std::ranges::contains(split(expected.error, "|"), code), code, " is not ", expected.error);
  const ErrorKind* kind = find_error_kind(code);
  REQUIRE(kind != nullptr);
  CHECK(error["isSystemError"] == (kind->blame == Blame::System));
  CHECK((error["retryable"] == false || (error["retryable"] == true && kind->retry != Retry::Never)));
  CHECK_CONTAINS(error["message"].string(), expected.message_has);
  if (!expected.name.empty()) CHECK(error["name"] == expected.name);
  if (expected.line != 0) CHECK(error["line"] == expected.line);
  if (expected.column != 0) CHECK(error["column"] == expected.column);
}

}  // namespace

void check_outcome(const Json& outcome, const Expected& expected) {
  CAPTURE(outcome);
  CHECK(outcome["ok"] == expected.error.empty());
  CHECK_FALSE(outcome["jobId"].string().empty());
  CHECK_FALSE(outcome["logs"].missing());
  CHECK_FALSE(outcome["stats"].missing());
  CHECK_CONTAINS(log_text(outcome), expected.log_has);
  if (!expected.value.empty()) CHECK(outcome["value"] == Json::parse(expected.value));
  if (!expected.error.empty() && outcome["ok"] == false) check_error(outcome["error"], expected);
}

void check_cases(const Daemon& daemon, const std::vector<Case>& cases) {
  Client client = daemon.connect();
  client.on_tool(standard_tools);
  for (const Case& each : cases) {
    INFO("case: ", each.name);
    check_outcome(client.execute(each.job), each.expected);
  }
}

void check_cases(const std::vector<Case>& cases) {
  check_cases(Daemon(), cases);
}

void check_serves(const Daemon& daemon) {
  check_outcome(daemon.execute({"n => n * 2", "21"}), {.value = "42"});
}

Json standard_tools(const Json& params) {
  const auto error = [](int code, const char* message) {
    return Json{{"error", {{"code", code}, {"message", message}}}};
  };
  if (params["name"] == "echo") return {{"result", params["args"]}};
  if (params["name"] == "dataProxy") return {{"result", "pong"}};
  return params["name"] == "fail" ? error(1, "failed") : error(-32601, "no such tool");
}

std::string log_text(const Json& outcome) {
  std::string lines;
  for (const Json& entry : outcome["logs"].elements()) lines += entry["message"].string() + '\n';
  return lines;
}

}  // namespace sandboxd::test
