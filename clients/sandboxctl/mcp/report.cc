#include "clients/sandboxctl/mcp/report.h"

#include <algorithm>

#include "base/strings.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/io/json_members.h"
#include "clients/sandboxctl/mcp/explanation.h"
#include "clients/sandboxctl/mcp/protocol.h"
#include "ipc/json/bytes_tag.h"
#include "ipc/json/scanner.h"

namespace sandboxd::cli {
namespace {

constexpr std::size_t kMostAttachments = 20;
// As base64 this is 5 MB, the most that the stricter providers of models take.
constexpr std::size_t kLargestImage = 3'750'000;
constexpr std::size_t kLargestEmbedded = kMiB;

// Keeps both ends: a log's last lines say where the script had got to.
std::string without_middle(std::string_view whole, std::size_t bytes) {
  if (whole.size() <= bytes) return std::string(whole);
  const std::string_view head = utf8_prefix(whole, bytes / 2);
  std::string_view tail = whole.substr(whole.size() - (bytes - head.size()));
  while (!tail.empty() && utf8_character_length(tail) == 0) tail.remove_prefix(1);
  return text("{}\n[... {} bytes cut ...]\n{}", head, whole.size() - head.size() - tail.size(), tail);
}

std::string log_of(const JsonValue& outcome) {
  std::vector<std::string> lines;
  for (const JsonValue& entry : outcome["logs"].elements()) {
    const std::string level = entry["level"].string();
    lines.push_back((level == "log" ? "" : text("[{}] ", level)) + entry["message"].string());
  }
  return join(lines, "\n");
}

// Many clients' parsers give up the whole message at a lone surrogate, or at deep nesting.
bool is_safe_to_embed(std::string_view json) {
  constexpr std::uint32_t kDeepest = 64;
  const auto facts = check_json(json);
  return facts && facts->depth <= kDeepest && !json.contains("\\ud");
}

JsonObject text_block(std::string_view words) {
  return JsonObject().add("type", "text").add("text", words);
}

// Says the same twice, as blocks and as structured content: a client shows a model one or the other.
class Report {
 public:
  explicit Report(const ReportTerms& terms) : terms_(terms), room_(terms.cap) {}

  void add_outcome(std::string_view json, Attachments& attachments) {
    const JsonValue outcome(json, "value");
    const std::string log = log_of(outcome);
    const std::string_view value = outcome.has("value") ? outcome.payload() : "null";
    if (!outcome["ok"].is_true()) {
      add_failure(explain_error(outcome["error"], terms_.code, terms_.cap));
    } else if (terms_.is_shell) {
      add_shell_value(JsonValue(value));
    } else {
      add_value(attach_bytes_in(value, attachments), terms_.cap - std::min(log.size(), terms_.cap / 4));
    }
    if (!log.empty()) structured_.add("log", add_stream("Log", log, room_));
    if (outcome["logsTruncated"].is_true())
      add_note("the log passed the sandbox's limit, so its last entries are lost.");
    if (outcome.has("files")) attach_files(json_member_map(json)["files"], attachments);
  }

  void add_failure(const Explanation& why) {
    is_error_ = true;
    blocks_.add(text_block(why.message));
    structured_.add(
        "error",
        JsonObject().add("code", why.code).add("message", why.message).add("retryable", why.is_retryable));
    room_ -= std::min(why.message.size(), room_ - room_ / 4);
  }

  void add_note(std::string note) { notes_.push_back(std::move(note)); }

  JsonObject finish() && {
    if (left_out_ > 0) {
      add_note(text(
          "a result has {} attachments at most, so {} more were left out. Ask for fewer, or for an archive.",
          kMostAttachments, left_out_));
    }
    std::vector<std::string> lines;
    JsonArray files;
    std::vector<JsonObject> attached;
    for (const Attachment& file : files_) {
      lines.push_back(
          text("File: {} ({}, {} bytes) is {}", file.path, file.media_type, file.bytes.size(), file.uri));
      attached.push_back(block_for(file, files));
    }
    for (const std::string& note : notes_) lines.push_back("Note: " + note);
    if (!terms_.session.empty()) lines.push_back("Session: " + terms_.session);
    if (!lines.empty()) blocks_.add(text_block(join(lines, "\n")));
    for (const JsonObject& block : attached) blocks_.add(block);

    JsonObject result;
    result.add("content", blocks_).add("isError", is_error_);
    if (terms_.version < mcp::kFirstVersionWithStructuredContent) return result;
    if (!files_.empty()) structured_.add("files", files);
    if (!notes_.empty()) structured_.add("notes", JsonArray::of(notes_));
    if (!terms_.session.empty()) structured_.add("session", terms_.session);
    return result.add("structuredContent", JsonObject().add("ok", !is_error_).add_members(structured_));
  }

 private:
  void add_value(std::string_view json, std::size_t most) {
    const std::string_view kept = utf8_prefix(json, most);
    room_ -= kept.size();
    blocks_.add(text_block(kept));
    const bool is_whole = kept.size() == json.size();
    is_whole&& is_safe_to_embed(json) ? structured_.add("value", RawJson{json})
                                      : structured_.add("valueText", kept);
    if (is_whole) return;
    add_note(
        text("the result was cut to the first {} of its {} bytes. Return less: filter, count or slice it in "
             "the code. The user can raise --max-output.",
             kept.size(), json.size()));
  }

  void add_shell_value(const JsonValue& value) {
    const std::string errors = value["stderr"].string();
    const auto status = value["exitCode"].integer().value_or(0);
    JsonObject kept;
    kept.add("stdout", add_stream("", value["stdout"].string(), room_ - std::min(errors.size(), room_ / 4)));
    kept.add("stderr", errors.empty() ? "" : add_stream("Stderr", errors, room_));
    structured_.add("value", kept.add("exitCode", status));
    if (status != 0) add_note(text("the exit status was {}.", status));
    if (value["truncated"].is_true()) add_note("the output passed the sandbox's limit, so its end is lost.");
  }

  // Gives what is left of it. The main output has no title.
  std::string add_stream(std::string_view title, std::string_view whole, std::size_t most) {
    std::string kept = without_middle(whole, most);
    room_ -= std::min(whole.size(), most);
    // Some providers refuse a block without text.
    blocks_.add(text_block(!title.empty()       ? text("{}:\n{}", title, kept)
                           : trim(kept).empty() ? "(no output)"
                                                : kept));
    if (whole.size() > most) {
      add_note(text("the middle of the {}'s {} bytes was cut. Print less.",
                    title.empty() ? "output" : lower_case(title), whole.size()));
    }
    return kept;
  }

  bool can_attach() {
    if (files_.size() < kMostAttachments) return true;
    ++left_out_;
    return false;
  }

  // Puts its size and address in the place of each `$bytes` tag. No string can hold the opening, whose quotes
  // are bare.
  std::string attach_bytes_in(std::string_view json, Attachments& attachments) {
    constexpr std::string_view kOpening = R"({"$bytes":")";
    std::string summary;
    for (std::size_t at = json.find(kOpening); at != std::string_view::npos; at = json.find(kOpening)) {
      summary += json.substr(0, at);
      json.remove_prefix(at);
      const std::string_view tag = json.substr(0, json.find_first_of("\"\\", kOpening.size()) + 2);
      const bool is_tag = !summary.ends_with(R"({"$literal":)") && tag.ends_with("\"}") && check_json(tag);
      auto bytes = is_tag ? from_bytes_tag(tag) : std::nullopt;
      json.remove_prefix(bytes ? tag.size() : kOpening.size());
      if (!bytes) {
        summary += kOpening;
      } else if (bytes->empty() || !can_attach()) {
        summary += text(R"("<{} bytes>")", bytes->size());
      } else {
        files_.push_back(attachments.add_bytes(text("value-{}", files_.size() + 1), std::move(*bytes)));
        summary += text(R"("<{} bytes: {}>")", files_.back().bytes.size(), files_.back().path);
      }
    }
    return summary += json;
  }

  void attach_files(std::string_view json, Attachments& attachments) {
    std::vector<std::string> missing = terms_.collect;
    const auto files = json_object_members(json, SIZE_MAX);
    if (!files) return;
    for (const auto& [path, tag] : *files) {
      std::erase_if(missing, [&](const std::string& asked) {
        return asked == "." || (path + '/').starts_with(asked.ends_with('/') ? asked : asked + '/');
      });
      if (can_attach()) files_.push_back(attachments.add_file(path, from_bytes_tag(tag).value_or("")));
    }
    if (!missing.empty())
      add_note(text("the code left no file at {}.", utf8_prefix(join(missing, ", "), kKiB)));
  }

  JsonObject block_for(const Attachment& file, JsonArray& listed) {
    const std::size_t size = file.bytes.size();
    const bool fits = size <= (file.is_image ? kLargestImage : file.is_text ? room_ : kLargestEmbedded);
    JsonObject facts;
    facts.add("uri", file.uri).add("name", file.path).add("mimeType", file.media_type).add("size", size);
    listed.add(fits && file.is_text ? JsonObject(facts).add("text", file.bytes) : facts);
    if (fits && file.is_text) room_ -= size;
    if (fits && file.is_image)
      return JsonObject().add("type", "image").add("mimeType", file.media_type).add("data", file.base64());
    if (fits) return JsonObject().add("type", "resource").add("resource", file.contents());
    add_note(text("{} is too large to show here.", file.path));
    if (terms_.version >= mcp::kFirstVersionWithStructuredContent) return facts.add("type", "resource_link");
    // Older versions have no links. As a blob, it does not reach the model as text.
    return JsonObject()
        .add("type", "resource")
        .add("resource",
             JsonObject().add("uri", file.uri).add("mimeType", file.media_type).add("blob", file.base64()));
  }

  const ReportTerms& terms_;
  // What is left of the cap.
  std::size_t room_;
  bool is_error_ = false;
  JsonArray blocks_;
  JsonObject structured_;
  std::vector<Attachment> files_;
  std::size_t left_out_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace

JsonObject report_answer(const Attempt<std::string>& answer, const ReportTerms& terms, Loss loss,
                         Attachments& attachments) {
  Report report(terms);
  answer ? report.add_outcome(*answer, attachments) : report.add_failure(explain_fault(answer.error()));
  if (loss != Loss::Nothing) report.add_note(text("{}.", describe_loss(loss)));
  return std::move(report).finish();
}

JsonObject report_search(const Attempt<std::string>& answer) {
  const JsonValue found(answer.value_or("{}"));
  const bool is_ok = found["ok"].is_true();
  const std::string words = is_ok    ? found["prompt"].string()
                            : answer ? refusal_in(found).message
                                     : explain_fault(answer.error()).message;
  return JsonObject().add("content", JsonArray().add(text_block(words))).add("isError", !is_ok);
}

JsonObject report_bad_arguments(std::string_view reason, std::string_view version) {
  const ReportTerms terms{.version = std::string(version)};
  Report report(terms);
  report.add_failure(explain_bad_arguments(reason));
  return std::move(report).finish();
}

}  // namespace sandboxd::cli
