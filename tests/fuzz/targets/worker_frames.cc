// A worker's bytes give the same frames however they are sliced, and no frame makes an outcome that is more
// or less than one line of JSON, or that blames the system.

#include "supervisor/jobs/job_log.h"
#include "supervisor/jobs/verdicts.h"
#include "supervisor/pool/frame_reader.h"
#include "tests/fuzz/support/reference_json.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

constexpr std::size_t kLargestText = 512;

struct Reading {
  std::vector<Frame> frames;
  // The frames, written out again.
  std::string bytes;
  std::string error;
};

Reading read_frames(const Slices& slices) {
  const FrameReader::Permit permit = [](const Frame& frame) {
    return frame.kind == FrameKind::Ready ? std::nullopt : std::optional<std::int64_t>(kLargestText);
  };
  FrameReader reader;
  Reading reading;
  for (std::string_view slice : slices) {
    while (!slice.empty() && reading.error.empty()) {
      const auto frame = reader.read(slice, permit);
      reading.error = frame.error_or("");
      if (!frame || !*frame) continue;
      const Frame& whole = reading.frames.emplace_back(**frame);
      reading.bytes +=
          frame_head(whole.kind, whole.job, NoPart{}, whole.text.size()) + whole.part + whole.text;
    }
  }
  return reading;
}

void check_outcome(const Outcome& outcome) {
  const std::string line = outcome.to_json().str();
  require(is_json_on_one_line(line));
  require(!outcome.error || (!outcome.error->is_system_error() && !outcome.error->retryable));
  const auto read_back = reference_value(line);
  require(!read_back || (read_back->at("ok") == !outcome.error && read_back->at("jobId") == "own"));
}

void check_frame(const Frame& frame, JobLog& log) {
  require(frame.kind != FrameKind::Ready && frame.text.size() <= kLargestText);
  if (frame.kind == FrameKind::Call && from_bytes<CallPart>(frame.part).service == ServiceKind::Tools) {
    require(is_json_on_one_line(frame.text) && frame.text.starts_with('['));
  } else if (frame.kind == FrameKind::Value) {
    check_outcome({.job_id = "own", .value = SharedText(frame.text)});
  } else if (frame.kind == FrameKind::Failure) {
    if (auto error = verdict_on_fault(from_bytes<FailurePart>(frame.part).fault, frame.text, {}))
      check_outcome({.job_id = "own", .error = std::move(error)});
  } else if (frame.kind == FrameKind::Log) {
    const auto [level, kind_bytes] = from_bytes<LogPart>(frame.part);
    if (level <= EntryLevel::Status && kind_bytes <= frame.text.size())
      log.add(level, frame.text.substr(0, kind_bytes), frame.text.substr(kind_bytes));
  }
}

}  // namespace

void test_input(std::string_view input) {
  const Reading whole = read_frames({input});
  require(input.starts_with(whole.bytes));
  for (const Slices& slices : slicings_of(input)) {
    const Reading sliced = read_frames(slices);
    require(sliced.bytes == whole.bytes && sliced.error == whole.error);
  }
  JobLog log(200);
  for (const Frame& frame : whole.frames) check_frame(frame, log);
  require(is_json_on_one_line(SplitText("[", log.take_entries(), "]").str()));
}

}  // namespace sandboxd::fuzz
