#include <vector>

#include "base/strings.h"
#include "tests/unit/cli/reading.h"

namespace sandboxd::cli {
namespace {

// A table whose only column holds `cells`. Its JSON is shortened to the values.
DataRead read_column(char delimiter, const std::vector<std::string>& cells, TableChoices choices = {}) {
  choices.delimiter = delimiter;
  DataRead read = read_csv("v\n\"" + join(cells, "\"\n\"") + "\"\n", std::move(choices));
  for (const std::string_view wrapping : {R"({"v":)", "}"}) {
    for (auto at = read.json.find(wrapping); at != std::string::npos; at = read.json.find(wrapping)) {
      read.json.erase(at, wrapping.size());
    }
  }
  return read;
}

}  // namespace

TEST_CASE("a column of numbers keeps their digits") {
  CHECK(read_column(',', {"0", "-1.50", " +2 ", ".5", "1e-05", "1.5E3", "0.30000000000000004", "\u22123"})
            .json == "[0,-1.50,2,0.5,1e-05,1.5E3,0.30000000000000004,-3]");
  CHECK(read_column(',', {"1,234.5", "12,34,567", "1'000", "(2.50)", "3.5-"}).json ==
        "[1234.5,1234567,1000,-2.50,-3.5]");
  CHECK(read_column(';', {"1.234,5", "1 000", "2\u00A0000,25", "7"}).json == "[1234.5,1000,2000.25,7]");
  CHECK(read_column(',', {"999999999999999"}).json == "[999999999999999]");
}

TEST_CASE("a short exponent needs no sign, and a point no decimals") {
  CHECK(read_column(',', {"1e5", "2.5", "5.", "-7."}).json == "[1e5,2.5,5,-7]");
  CHECK_CONTAINS(read_column(',', {"1E5", "2E3", "7"}).notes, "is not a plain number");
  CHECK_CONTAINS(read_csv("rank;sum\n1.;1.234\n").error, "could have decimals");
}

TEST_CASE("one code, long id or phone number keeps its whole column as text") {
  for (const std::string cell : {"007", "4111111111111111", "+4915112345678", "12E3", "192.168.100.200",
                                 "1e+999", "612 345 678", "2024-01-31", "0x10"}) {
    CAPTURE(cell);
    CHECK(read_column(';', {"12", cell}).json == text(R"(["12","{}"])", cell));
  }
  CHECK(read_column(',', {"12", "007"}).notes.empty());
}

TEST_CASE("a number that could have decimals or thousands is settled by the table or by the user") {
  CHECK_CONTAINS(read_column(';', {"5", "1.234"}).error,
                 R"(t.csv:3: "1.234" in column "v" could have decimals)");
  CHECK_CONTAINS(read_column(',', {"1,234"}).error, "--decimal");
  CHECK(read_column(';', {"1.234"}, {.decimal = DecimalMark::Comma}).json == "[1234]");
  CHECK(read_column(';', {"1.234"}, {.decimal = DecimalMark::Point}).json == "[1.234]");
  CHECK(read_column(',', {"1.234"}).json == "[1.234]");
  CHECK_CONTAINS(read_column('\t', {"1.234"}).notes, "--decimal comma");
  CHECK(read_csv("a;b\n1.234;2,5\n").json == R"([{"a":1234,"b":2.5}])");
  CHECK(read_csv("a,b\n\"1,234\",2.5\n").json == R"([{"a":1234,"b":2.5}])");
}

TEST_CASE("a list is not taken for a decimal in a table that uses points") {
  const DataRead read = read_csv("ids,price\n\"1,2\",2.5\n");
  CHECK(read.json == R"([{"ids":"1,2","price":2.5}])");
  CHECK_CONTAINS(read.notes, "may not be a number");
}

TEST_CASE("a column that is nearly numbers stays text, with a note that names the cell") {
  const DataRead dirty = read_column(',', {"1", "2", "#DIV/0!"});
  CHECK(dirty.json == R"(["1","2","#DIV/0!"])");
  CHECK_CONTAINS(dirty.notes, R"(t.csv:4: "#DIV/0!" in column "v" is not a plain number)");
  CHECK_CONTAINS(read_column(',', {"$5.00", "$6.00"}).notes, "t.csv:2");
  CHECK_CONTAINS(read_column(';', {"1,5", "2.5"}).notes,
                 R"(t.csv:3: "2.5" in column "v" has another decimal mark)");
}

TEST_CASE("what is missing is null among numbers and Booleans, and stays as written in text") {
  const DataRead read = read_csv("n,b,t\n1,TRUE,NA\n,false,\nN/A,,x\n");
  CHECK(read.json ==
        R"([{"n":1,"b":true,"t":"NA"},{"n":null,"b":false,"t":""},{"n":null,"b":null,"t":"x"}])");
  CHECK_CONTAINS(read.notes, R"(t.csv:4: "N/A" in column "n" is read as null)");
}

TEST_CASE("dates stay as written, unless the user gives their order") {
  const std::vector<std::string> cells{"01/02/2024", "28/02/2024 1:05 PM"};
  CHECK(read_column(',', cells).json == R"(["01/02/2024","28/02/2024 1:05 PM"])");
  CHECK(read_column(',', cells, {.date_order = DateOrder::DayFirst}).json ==
        R"(["2024-02-01T00:00:00","2024-02-28T13:05:00"])");
  CHECK_CONTAINS(read_column(',', cells, {.date_order = DateOrder::MonthFirst}).notes, "t.csv:3");
}

TEST_CASE("the user can keep columns as text") {
  CHECK(read_csv("v,n\n1.10,2\n", {.text_columns = {"v"}}).json == R"([{"v":"1.10","n":2}])");
  CHECK(read_csv("v,n\n1.10,2\n", {.text_columns = {"*"}}).json == R"([{"v":"1.10","n":"2"}])");
  CHECK_CONTAINS(read_csv("zip,n\n1,2\n", {.text_columns = {"zipp"}}).error, "the nearest is \"zip\"");
}

}  // namespace sandboxd::cli
