#pragma once

#include <string>

#include "clients/sandboxctl/input/data.h"
#include "tests/support/checks.h"

namespace sandboxd::cli {

struct DataRead {
  std::string json;
  std::string error;
  // One a line.
  std::string notes;
};

inline DataRead read_data(std::string name, std::string content, const DataChoices& choices = {}) {
  DataRead read;
  auto json = data_as_json({std::move(name), std::move(content)}, choices,
                           [&](std::string_view note) { (read.notes += note) += '\n'; });
  if (json) {
    read.json = *json;
  } else {
    read.error = json.error();
  }
  return read;
}

inline DataRead read_csv(std::string content, TableChoices table = {}) {
  return read_data("t.csv", std::move(content), {.table = std::move(table)});
}

}  // namespace sandboxd::cli
