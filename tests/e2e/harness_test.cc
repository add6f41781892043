#include <csignal>

#include "tests/support/cases.h"

namespace sandboxd::test {

TEST_CASE("the harness gives a program its input and environment and reports how it ended") {
  const Finished finished = run({.words = {"sh", "-c", "cat; echo $NAME >&2; kill -TERM $$"},
                                 .input = "in",
                                 .environment = {"NAME=value"}});
  CHECK(finished.out == "in");
  CHECK(finished.err == "value\n");
  CHECK(finished.status == 128 + SIGTERM);
}

TEST_CASE("the harness runs a program as an ordinary user") {
  SKIP_UNLESS(is_root(), "only root can change user");
  CHECK(run({.words = {"id", "-u"}, .user = kOrdinaryUser}).out == text("{}\n", kOrdinaryUser.uid));
}

TEST_CASE("the harness tells JSON values apart") {
  const Json value{{"a", {{"b", "c"}}}, {"list", Json::array({1, nullptr})}, {"gone", Json()}};
  CHECK(value == R"({"list": [1, null], "a": {"b": "c"}})"_json);
  CHECK(value["list"][0] == 1);
  CHECK(value["list"][1] == nullptr);
  CHECK(value["list"][2] != nullptr);
  CHECK(value["a"]["b"] != true);
}

}  // namespace sandboxd::test
