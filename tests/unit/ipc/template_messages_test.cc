#include "ipc/template_messages.h"

#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("a template refuses a daemon from another build") {
  const std::vector<std::string> words = TemplateArguments{.warmup = "a.js"}.format("one");
  CHECK(must(TemplateArguments::parse(words, "one")).warmup == "a.js");
  CHECK_CONTAINS(TemplateArguments::parse(words, "another").error_or(""), "restart the daemon");
}

}  // namespace sandboxd::test
