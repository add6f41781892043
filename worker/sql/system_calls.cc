#include "worker/sql/system_calls.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/strings.h"
#include "base/units.h"
#include "worker/engine/native_memory.h"
#include "worker/sql/duckdb_api.h"
#include "worker/sql/imports.h"

namespace sandboxd {
namespace {

// Functions of libc take no argument of ours.
std::optional<std::string_view> lent_content;
constexpr int kLentDescriptor = INT_MAX;

// On x86-64, a function may ignore the arguments that it is called with.
long refuse() {
  errno = EACCES;
  return -1;
}

long give_nothing() {
  errno = EACCES;
  return 0;
}

bool is_lent(const char* path) {
  return lent_content && std::string_view(path).starts_with(kLentFolder);
}

long open_lent(const char* path, int flags) {
  return is_lent(path) && (flags & O_ACCMODE) == O_RDONLY ? kLentDescriptor : refuse();
}

long access_lent(const char* path) {
  return is_lent(path) ? 0 : refuse();
}

long read_lent(int descriptor, char* into, std::size_t bytes, off_t offset) {
  if (descriptor != kLentDescriptor || !lent_content) return refuse();
  return static_cast<long>(
      lent_content->copy(into, bytes, std::min<std::size_t>(offset, lent_content->size())));
}

long describe_open(int descriptor, struct stat* facts) {
  if (descriptor != kLentDescriptor || !lent_content) return refuse();
  *facts = {};
  facts->st_mode = S_IFREG | S_IRUSR;
  facts->st_size = std::ssize(*lent_content);
  return 0;
}

long describe_named(const char* path, struct stat* facts) {
  return describe_open(is_lent(path) ? kLentDescriptor : -1, facts);
}

// As glibc had them before 2.33.
long describe_open_versioned(int /*version*/, int descriptor, struct stat* facts) {
  return describe_open(descriptor, facts);
}

long describe_named_versioned(int /*version*/, const char* path, struct stat* facts) {
  return describe_named(path, facts);
}

char* name_root(char* into, std::size_t room) {
  return std::strncpy(into, "/", room);
}

// The worker turns a wait on a futex into one of the job's waits: see memory/futex_waits.h.
long sleep_as_job(const timespec* time) {
  int never_changed = 0;
  ::syscall(SYS_futex, &never_changed, FUTEX_WAIT_PRIVATE, 0, time);
  return 0;
}

// DuckDB goes on with the threads that it has, which are the caller's alone.
void refuse_thread() {
  throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
}

// Every GROUP BY takes a block of this size, and clears it. malloc would map it afresh each time, and the
// page faults would be half of a small query's time.
constexpr std::size_t kFirstHashTableBytes = 2 * kMiB;
void* spare_hash_table = nullptr;

// In place of duckdb::Allocator's defaults, through which go its tables, vectors and hash tables. The little
// that it takes from `new` comes out of the job's headroom.
void* allocate_for_duckdb(void* /*state*/, std::size_t bytes) {
  if (bytes == kFirstHashTableBytes && spare_hash_table != nullptr)
    return std::exchange(spare_hash_table, nullptr);
  return try_allocate_native(bytes);
}

void* reallocate_for_duckdb(void* /*state*/, void* memory, std::size_t /*old_bytes*/, std::size_t bytes) {
  return try_reallocate_native(memory, bytes);
}

void free_for_duckdb(void* /*state*/, void* memory, std::size_t bytes) {
  free_native(bytes == kFirstHashTableBytes ? std::exchange(spare_hash_table, memory) : memory);
}

}  // namespace

Result<> replace_system_calls_of_duckdb() {
  std::vector<Import> imports;
  const auto replace = [&](std::string_view symbols, auto* replacement) {
    for (const std::string_view symbol : split(symbols, " "))
      imports.push_back({symbol, reinterpret_cast<void*>(replacement)});
  };
  replace("_ZN6duckdb9Allocator15DefaultAllocateEPNS_20PrivateAllocatorDataEm", allocate_for_duckdb);
  replace("_ZN6duckdb9Allocator17DefaultReallocateEPNS_20PrivateAllocatorDataEPhmm", reallocate_for_duckdb);
  replace("_ZN6duckdb9Allocator11DefaultFreeEPNS_20PrivateAllocatorDataEPhm", free_for_duckdb);
  for (Import& import : imports) import.is_required = true;

  replace("open", open_lent);
  replace("access", access_lent);
  replace("pread", read_lent);
  replace("fstat", describe_open);
  replace("stat lstat", describe_named);
  replace("__fxstat", describe_open_versioned);
  replace("__xstat __lxstat", describe_named_versioned);
  replace("getcwd", name_root);
  replace("nanosleep", sleep_as_job);
  replace("_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
          refuse_thread);

  replace(
      "chdir fcntl fsync ftruncate ioctl lseek mkdir pwrite read readlink remove rename rmdir statvfs unlink",
      refuse);
  replace("write socket getaddrinfo getifaddrs __res_init mlock munlock pthread_create", refuse);
  replace("close dlopen fopen opendir realpath getpwuid isatty backtrace malloc_trim sched_getcpu",
          give_nothing);
  return replace_imports(reinterpret_cast<const void*>(duck::duckdb_open_ext), imports);
}

LentFile::LentFile(std::string_view content) {
  lent_content = content;
}

LentFile::~LentFile() {
  lent_content.reset();
}

}  // namespace sandboxd
