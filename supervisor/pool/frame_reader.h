#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/result.h"
#include "ipc/frames.h"
#include "ipc/json/scanner.h"

namespace sandboxd {

// A frame from a worker, whole and well formed.
struct Frame {
  FrameKind kind = FrameKind::Ready;
  std::uint32_t job = 0;
  // As long as the kind's part: read it with from_bytes.
  std::string part;
  // For a kind that carries JSON: valid, on one line, and of the right type.
  std::string text;
  JsonFacts facts;
};

// Cuts a worker's bytes into frames. It trusts nothing: a script may have taken the worker over.
class FrameReader {
 public:
  // For a frame that lacks only its text: the most that it may carry, or nothing if it is out of phase.
  using Permit = std::function<std::optional<std::int64_t>(const Frame&)>;

  // Consumes `bytes` up to the end of one frame. Gives nothing while the frame is incomplete. After an error
  // the reader must not be used again.
  Result<std::optional<Frame>> read(std::string_view& bytes, const Permit& permit);

  // The incomplete frame, once it is permitted and its text has begun to come.
  const Frame* partial() const { return frame_.text.empty() ? nullptr : &frame_; }

 private:
  Result<> accept_header();
  Result<> accept_size(const Permit& permit);
  Result<> check_text();

  std::string header_bytes_;
  std::optional<FrameHeader> header_;
  bool is_permitted_ = false;
  Frame frame_;
  JsonScanner scanner_;
};

}  // namespace sandboxd
