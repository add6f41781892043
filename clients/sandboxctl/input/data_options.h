#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clients/sandboxctl/input/data.h"
#include "clients/sandboxctl/options/command.h"

namespace sandboxd::cli {

// --data, and the options that say how to read it.
class DataOptions {
 public:
  void add_to(std::vector<Option>& options);

  bool reads_stdin() const { return path_ == "-"; }

  // The job's `data` as JSON on one line, or nothing without --data.
  Result<std::optional<std::string>> read(const Notify& notify) const;

 private:
  Result<TableChoices> table_choices() const;

  std::optional<std::string> path_;
  std::optional<std::string> format_;
  std::optional<std::string> encoding_;
  std::optional<std::string> delimiter_;
  std::optional<std::string> header_line_;
  std::optional<std::string> last_line_;
  bool no_header_ = false;
  std::optional<std::string> decimal_;
  std::optional<std::string> date_order_;
  std::optional<std::string> short_rows_;
  std::vector<std::string> text_columns_;
};

}  // namespace sandboxd::cli
