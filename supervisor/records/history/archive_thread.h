#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "supervisor/records/history/archive.h"

namespace sandboxd::history {

// An entry whose code is not hashed yet.
struct Draft {
  Entry entry;
  // A JSON string, shared by consecutive jobs that have the same code. Null for no hash.
  std::shared_ptr<const std::string> code;
};

// What the loop has gathered since it last woke the thread.
struct Batch {
  std::vector<Draft> drafts;
  std::size_t code_bytes = 0;
};

// The thread that hashes code, and does all the reading and writing of the Archive.
class ArchiveThread {
 public:
  using Reader = std::function<void(Archive&)>;
  // `lost` counts entries that will never be stored; it is told once the file can be written.
  using Observer = std::function<void(const Archive::Health&, std::size_t lost)>;

  // `observer` is called on the thread, when there is news.
  ArchiveThread(std::string folder, const Config::History& bounds, Observer observer);
  // Waits until what was handed over has been tried once more.
  ~ArchiveThread();

  // Neither waits for the disk. A reader runs on the thread, and sees all that was handed over before it.
  void hand_over(Batch batch, const Config::History& bounds);
  void read(Reader reader);

 private:
  struct Inbox {
    std::vector<Batch> batches;
    std::size_t draft_count = 0;
    std::size_t code_bytes = 0;
    std::size_t lost = 0;
  };

  void run(const std::string& folder);

  Observer observer_;
  std::mutex mutex_;
  std::condition_variable wake_;
  Inbox inbox_;
  std::deque<Reader> readers_;
  Config::History bounds_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace sandboxd::history
