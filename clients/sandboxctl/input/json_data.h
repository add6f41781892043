#pragma once

#include <string>

#include "clients/sandboxctl/input/file.h"

// Each reader takes UTF-8 and gives JSON on one line, with every number, string and key as it was written.
namespace sandboxd::cli {

// A file that turns out to hold several values is read as JSON Lines, with a note.
Result<std::string> read_json(const InputFile& file, const Notify& notify);

// An array of the file's values. Blank lines are skipped, and a value may span lines, as jq prints them.
Result<std::string> read_json_lines(const InputFile& file, const Notify& notify);

}  // namespace sandboxd::cli
