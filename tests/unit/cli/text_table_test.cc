#include "clients/sandboxctl/terminal/table.h"
#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("a table aligns by cells of the terminal, and shows control characters as escapes") {
  cli::TextTable table({{"NAME"}, {"N", cli::TextTable::Align::Right}, {"NOTE"}});
  table.add({"日本語", "1", ""});
  table.add({"a", "100", "\x1b[2J\nx"});
  CHECK(table.str() == "NAME      N  NOTE\n日本語    1  -\na       100  \\x1b[2J\\nx\n");
}

TEST_CASE("a duration is rounded into the unit that suits it") {
  CHECK(cli::show_duration(0.416) == "0.42ms");
  CHECK(cli::show_duration(999.7) == "1.0s");
  CHECK(cli::show_duration(59'990) == "1m00s");
  CHECK(cli::show_duration(11'100'000) == "3h05m");
}

}  // namespace sandboxd::test
