#include "ipc/template_messages.h"

#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("a template refuses a daemon from another build") {
  const std::vector<std::string> words = TemplateArguments{.warmups = {"a.js", "b c.py"}}.format("one");
  CHECK(must(TemplateArguments::parse(words, "one")).warmups == std::vector<std::string>{"a.js", "b c.py"});
  CHECK_CONTAINS(TemplateArguments::parse(words, "another").error_or(""), "restart the daemon");
}

}  // namespace sandboxd::test
