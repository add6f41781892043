#include "clients/sandboxctl/repl/line_editor.h"

#include <histedit.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "base/os/files.h"
#include "base/strings.h"
#include "clients/sandboxctl/terminal/messages.h"

namespace sandboxd::cli {
namespace {

constexpr int kMostLines = 1000;

// Where libedit's own differ from what Node, Python and bash have taught.
constexpr auto kBindings = std::to_array<std::pair<const char*, const char*>>({
    {"^I", "ed-insert"},
    {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"},
    {"\\e[3~", "ed-delete-next-char"},
    {"\\e[1;5C", "em-next-word"},
    {"\\e[1;5D", "ed-prev-word"},
});

// libedit takes both from the environment, as it starts.
void prepare_environment() {
  // All that sandboxctl prints is UTF-8, and in the C locale libedit would drop what is not ASCII.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
  // A bundled libtinfo does not know the host's folders.
  ::setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo", 0);
}

}  // namespace

LineEditor::LineEditor(std::optional<std::string> history_file, AwaitKey await_key)
    : history_file_(std::move(history_file)), await_key_(std::move(await_key)), lines_(nullptr, history_end) {
  prepare_environment();
  lines_ = load_history();
  editor_ = el_init("sandboxctl", stdin, stderr, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_HIST, history, lines_.get());
  el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.data(); });
  el_set(
      editor_, EL_GETCFN,
      +[](EditLine* editor, wchar_t* character) { return of(editor).read_character(character); });
  for (const auto& [keys, action] : kBindings) el_set(editor_, EL_BIND, keys, action, nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
}

std::optional<std::string> LineEditor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  el_resize(editor_);
  // libedit would draw the prompt first, and a key that came in between would be echoed twice.
  el_set(editor_, EL_PREP_TERM, 1);
  int count = 0;
  const char* typed = el_gets(editor_, &count);
  if (typed == nullptr) return std::nullopt;
  std::string line = typed;
  if (line.ends_with('\n')) line.pop_back();
  if (!trim(line).empty()) remember(line);
  return line;
}

void LineEditor::resize() {
  el_resize(editor_);
}

// The shell has had the terminal meanwhile, and has put its own modes back.
void LineEditor::resume() {
  el_set(editor_, EL_PREP_TERM, 0);
  el_set(editor_, EL_PREP_TERM, 1);
  el_set(editor_, EL_REFRESH);
}

LineEditor& LineEditor::of(editline* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

LineEditor::Lines LineEditor::load_history() const {
  Lines lines(history_init(), history_end);
  HistEvent event;
  history(lines.get(), &event, H_SETSIZE, kMostLines);
  history(lines.get(), &event, H_SETUNIQUE, 1);
  if (history_file_) history(lines.get(), &event, H_LOAD, history_file_->c_str());
  return lines;
}

// A byte at a time, so that what was pasted after this line stays with the terminal.
int LineEditor::read_character(wchar_t* character) {
  for (std::mbstate_t state{};;) {
    if (!await_key_()) return -1;
    char byte = 0;
    if (const ssize_t count = ::read(STDIN_FILENO, &byte, 1); count <= 0) return static_cast<int>(count);
    const std::size_t length = std::mbrtowc(character, &byte, 1, &state);
    if (length <= 1) return 1;
    if (length == static_cast<std::size_t>(-1)) {
      // Shown, so that the person sees that a key was not understood.
      *character = L'\uFFFD';
      return 1;
    }
  }
}

void LineEditor::remember(const std::string& line) {
  HistEvent event;
  history(lines_.get(), &event, H_ENTER, line.c_str());
  if (!history_file_) return;
  if (const auto saved = save(line); !saved) {
    print_warning(text("this session's lines will not be kept: {}", saved.error()));
    history_file_.reset();
  }
}

// The file is read again, since another repl may have added to it.
Result<> LineEditor::save(const std::string& line) const {
  const std::string file = history_file_.value_or("");
  RETURN_IF_FAILED(make_folders(parent_folder(file), S_IRWXU));
  const Lines lines = load_history();
  HistEvent event;
  history(lines.get(), &event, H_ENTER, line.c_str());
  const std::string draft = text("{}.{}", file, ::getpid());
  if (history(lines.get(), &event, H_SAVE, draft.c_str()) >= 0 && ::rename(draft.c_str(), file.c_str()) == 0)
    return {};
  auto failed = system_failure("cannot write", file);
  ::unlink(draft.c_str());
  return failed;
}

std::optional<std::string> history_file_for(std::string_view language) {
  for (const auto& [variable, folder] :
       {std::pair{"XDG_STATE_HOME", ""}, std::pair{"HOME", "/.local/state"}}) {
    if (const char* path = std::getenv(variable); path != nullptr && path[0] == '/')
      return text("{}{}/sandboxctl/history-v1/{}", path, folder, language);
  }
  return std::nullopt;
}

}  // namespace sandboxd::cli
