#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"

struct editline;
struct history;

namespace sandboxd::cli {

// Reads lines from the terminal on stdin, by libedit, which draws on stderr.
class LineEditor {
 public:
  // Waits until stdin can be read. False gives the line up.
  using AwaitKey = std::function<bool()>;

  // `history_file` keeps lines from run to run.
  LineEditor(std::optional<std::string> history_file, AwaitKey await_key);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // Without its "\n". Nothing at the end of the input, or if the line was given up.
  std::optional<std::string> read(std::string prompt);

  // For `await_key` to call after SIGWINCH, and after SIGCONT.
  void resize();
  void resume();

 private:
  using Lines = std::unique_ptr<struct history, void (*)(struct history*)>;

  static LineEditor& of(editline* editor);
  Lines load_history() const;
  int read_character(wchar_t* character);
  void remember(const std::string& line);
  Result<> save(const std::string& line) const;

  std::optional<std::string> history_file_;
  AwaitKey await_key_;
  std::string prompt_;
  Lines lines_;
  editline* editor_;
};

// Where the lines of `language` are kept. Nothing for a user without a home.
std::optional<std::string> history_file_for(std::string_view language);

}  // namespace sandboxd::cli
