#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "ipc/json/scanner.h"
#include "policy/errors.h"
#include "policy/limits.h"
#include "policy/reuse.h"

// The protocol between the supervisor and a worker, on a stream socket. A frame is a FrameHeader, the fixed
// part that its kind names below, and then text. Both ends come from one build, so the parts are plain
// structs.
namespace sandboxd {

enum class FrameKind : std::uint32_t {
  // From the worker.
  Ready,          // ReadyPart. It is confined and warm; or, after a job, done with rewinding.
  SetupFailed,    // Text: the step and its errno.
  Log,            // LogPart, then the text of the entry's kind and message.
  Call,           // CallPart, then what its service takes.
  Waiting,        // WaitingPart. It does nothing until it is sent a Reply or a Wake.
  Value,          // Usage, then the job's value as JSON.
  Failure,        // FailurePart, then a JSON object with the error's details.
  ForbiddenCall,  // ForbiddenCallPart. It is about to die of SIGSYS.

  // From the supervisor.
  Job,    // JobPart, then the texts whose sizes it gives, in that order.
  Reply,  // ReplyPart, then what the service gives.
  Wake,   // WakePart.
};

struct FrameHeader {
  FrameKind kind;
  // A worker's jobs count from 1. What comes before the first has 0.
  std::uint32_t job;
  // Of the text alone.
  std::uint32_t text_bytes;
};

struct NoPart {};

// Totals since the worker was forked, from getrusage.
struct Usage {
  std::int64_t cpu_us;
  std::int64_t peak_rss_kb;
  // Negative where it could not be measured.
  std::int64_t heap_bytes;
};

struct ReadyPart {
  std::int64_t peak_rss_kb;
  // After a job: how much it read of what it was sent, and what kept it from being rewound.
  std::uint64_t bytes_read = 0;
  Obstacle obstacle = Obstacle::None;
  std::uint32_t unused = 0;
};

enum class EntryLevel : std::uint32_t { Log, Info, Warn, Error, Debug, Status };

struct LogPart {
  EntryLevel level;
  // Only a status has a kind.
  std::uint32_t kind_bytes;
};

// An entry may pass `maxLogBytes` by this much, one character, to show that it was cut.
constexpr std::uint32_t kLogOvershootBytes = 4;

// What a running job can call.
enum class ServiceKind : std::uint32_t {
  // `operation` is an index into the job's `tools`, and the text a JSON array of arguments. The reply is the
  // value, or a JSON-RPC error object.
  Tools,
  // See file_frames.h.
  Files,
  // See network_frames.h.
  Network,
};

struct CallPart {
  ServiceKind service;
  // Unique among the service's open calls. The Reply names it.
  std::uint32_t number;
  std::uint32_t operation;
  // For a text that has two parts: the size of the first.
  std::uint32_t head_bytes;
  std::int64_t argument;
};

// The supervisor times every wait, so that a job goes on only when it has a core and its memory again.
struct WaitingPart {
  // Until its first timer. Negative if it has none.
  std::int64_t sleep_us = -1;
  // How many replies it has read. With fewer than were sent, a wait that is not blocked is already over.
  std::uint32_t replies_read = 0;
  // In Atomics.wait, which only a Wake ends.
  std::uint16_t is_blocked = 0;
  // The script has no value, and would end well at its time limit.
  std::uint16_t may_end_at_limit = 0;
};

struct WakePart {
  bool is_at_limit;
};

// All that a worker may claim. None is a system error.
enum class Fault : std::uint32_t { Syntax, Runtime, Memory, OutputTooLarge, InvalidData };

struct FailurePart {
  Usage usage;
  Fault fault;
  // The worker exits after this frame, so a session cannot keep it.
  std::uint32_t is_fatal;
};

struct ForbiddenCallPart {
  std::int32_t syscall;
};

constexpr std::uint32_t kLargestFailureText = 256 * kKiB;

struct JobPart {
  Limits limits;
  std::int64_t max_tool_arguments_bytes;
  std::int64_t max_depth;
  // For a worker that is rewound: the most memory and input that any job may have.
  std::int64_t ceiling_bytes;
  // The worker waits for another job after this one.
  bool worker_survives;
  // What the script declares is there for the next job.
  bool keeps_variables;
  // The hard rlimits allow for later jobs too: they leave out this one's input and CPU time.
  bool has_loose_rlimits;
  std::array<std::uint8_t, 5> unused;
  // A JSON string, as the client sent it.
  std::uint32_t code_bytes;
  // A JSON object with whichever of guest/host.d.ts's JobOptions were sent; or nothing.
  std::uint32_t options_bytes;
  // Each is JSON, or nothing.
  std::uint32_t globals_bytes;
  std::uint32_t data_bytes;
  JsonFacts globals_facts;
  JsonFacts data_facts;
};

enum class CallStatus : std::uint32_t {
  Done,
  Failed,
};

struct ReplyPart {
  ServiceKind service;
  std::uint32_t number;
  CallStatus status;
  JsonFacts facts;
};

// Padding would carry bytes of the sender's stack to the other process.
template <typename T>
concept Unpadded = std::is_empty_v<T> || std::has_unique_object_representations_v<T>;

template <Unpadded T>
std::string_view bytes_of(const T& part) {
  return {reinterpret_cast<const char*>(&part), std::is_empty_v<T> ? 0 : sizeof part};
}

// `bytes` must be at least as long as T.
template <Unpadded T>
T from_bytes(std::string_view bytes) {
  T part;
  std::memcpy(&part, bytes.begin(), sizeof part);
  return part;
}

// Moves from `bytes` to `target` until that is `size` long, and says whether it is.
inline bool fill_from(std::string_view& bytes, std::string& target, std::size_t size) {
  const std::string_view taken = bytes.substr(0, size - target.size());
  target += taken;
  bytes.remove_prefix(taken.size());
  return target.size() == size;
}

// All of a frame that comes before its text.
template <Unpadded Part>
std::string frame_head(FrameKind kind, std::uint32_t job, const Part& part, std::size_t text_bytes) {
  std::string head(bytes_of(FrameHeader{kind, job, static_cast<std::uint32_t>(text_bytes)}));
  return head += bytes_of(part);
}

}  // namespace sandboxd
