#include "supervisor/records/history/archive_thread.h"

#include <pthread.h>

#include <algorithm>
#include <array>

// The EVP interface would load providers and read openssl.cnf: megabytes and milliseconds, for one digest.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "base/os/process.h"
#include "ipc/json/text.h"

namespace sandboxd::history {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// These bound the inbox while the thread is stuck on the disk. Past the first, entries go without a hash.
constexpr std::size_t kMostCodeBytes = 64 * kMiB;
constexpr std::size_t kMostDrafts = Archive::kMostUnwritten;

constexpr auto kFirstRetry = 1s;
constexpr auto kLongestRetry = 16s;
// An idle daemon still has to remove what has grown too old.
constexpr auto kIdleTime = 60s;

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest;
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  return {digest.begin(), digest.end()};
}

void file_away(Batch batch, Archive& archive) {
  const std::string* hashed = nullptr;
  std::string hash;
  for (Draft& draft : batch.drafts) {
    if (draft.code) {
      if (std::exchange(hashed, draft.code.get()) != draft.code.get())
        hash = sha256(unquote_json(*draft.code));
      draft.entry.code_sha256 = hash;
    }
    archive.add(std::move(draft.entry));
  }
}

}  // namespace

ArchiveThread::ArchiveThread(std::string folder, const Config::History& bounds, Observer observer)
    : observer_(std::move(observer)),
      bounds_(bounds),
      thread_([this, folder = std::move(folder)] { run(folder); }) {}

ArchiveThread::~ArchiveThread() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void ArchiveThread::hand_over(Batch batch, const Config::History& bounds) {
  const std::scoped_lock lock(mutex_);
  bounds_ = bounds;
  if (batch.drafts.empty()) return;
  if (inbox_.draft_count + batch.drafts.size() > kMostDrafts) {
    inbox_.lost += batch.drafts.size();
    return;
  }
  if (inbox_.code_bytes > kMostCodeBytes) {
    for (Draft& draft : batch.drafts) draft.code.reset();
  }
  inbox_.draft_count += batch.drafts.size();
  inbox_.code_bytes += batch.code_bytes;
  inbox_.batches.push_back(std::move(batch));
  wake_.notify_one();
}

void ArchiveThread::read(Reader reader) {
  const std::scoped_lock lock(mutex_);
  readers_.push_back(std::move(reader));
  wake_.notify_one();
}

void ArchiveThread::run(const std::string& folder) {
  block_signals_in_this_thread();
  ::pthread_setname_np(::pthread_self(), "history");
  Archive archive(folder);
  Archive::Health reported;
  std::size_t lost = 0;
  const auto report = [&] {
    lost += archive.take_lost_count();
    const std::size_t told = archive.health().trouble.empty() ? std::exchange(lost, 0) : 0;
    if (archive.health() != reported || told > 0) observer_(reported = archive.health(), told);
  };

  std::chrono::seconds retry = kFirstRetry;
  Clock::time_point due = Clock::now();
  for (bool is_last = false; !is_last;) {
    std::unique_lock lock(mutex_);
    wake_.wait_until(lock, due,
                     [this] { return is_stopping_ || !inbox_.batches.empty() || !readers_.empty(); });
    is_last = is_stopping_;
    Inbox inbox = std::exchange(inbox_, {});
    const Config::History bounds = bounds_;
    // One reader a round, so that many of them cannot keep entries waiting.
    Reader reader;
    if (!readers_.empty() && !is_last) {
      reader = std::move(readers_.front());
      readers_.pop_front();
    }
    lock.unlock();

    lost += inbox.lost;
    for (Batch& batch : inbox.batches) file_away(std::move(batch), archive);
    if (archive.health().trouble.empty() || is_last || Clock::now() >= due) {
      archive.write(bounds);
      const bool failed = !archive.health().trouble.empty();
      due = Clock::now() + (failed ? retry : kIdleTime);
      retry = failed ? std::min(2 * retry, kLongestRetry) : kFirstRetry;
    }
    report();
    if (reader) reader(archive);
    report();
  }
}

}  // namespace sandboxd::history
