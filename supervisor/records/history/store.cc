#include "supervisor/records/history/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <span>

#include "base/os/files.h"

namespace sandboxd::history {
namespace {

// "sbxd"
constexpr std::int64_t kApplicationId = 0x73627864;

// A disk that damages every file must not be filled with them.
constexpr int kMostSetAside = 9;

// Each takes a file from one version to the next, the first from nothing to version 1.
constexpr std::array kMigrations{
    R"(
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  job_id TEXT NOT NULL,
  ended_at_ms INTEGER NOT NULL,
  uid INTEGER,
  tenant TEXT NOT NULL,
  profile TEXT NOT NULL,
  in_session INTEGER NOT NULL,
  error_code TEXT,
  is_system_error INTEGER NOT NULL,
  exit_code INTEGER,
  wall_ms REAL NOT NULL,
  cpu_ms REAL,
  queue_ms REAL NOT NULL,
  tool_wait_ms REAL NOT NULL,
  tool_calls INTEGER NOT NULL,
  heap_mb REAL,
  peak_memory_mb REAL,
  code_sha256 BLOB
);
CREATE INDEX jobs_by_time ON jobs (ended_at_ms);
)",
    // Old rows stay as they are: rewriting them could take the file past history.max_size, and lose some.
    "ALTER TABLE jobs ADD COLUMN caller TEXT"};
constexpr std::int64_t kVersion = std::ssize(kMigrations);

// The caller of a row that version 1 wrote.
constexpr std::string_view kCallerOfUid = "coalesce(CAST(uid AS TEXT), '@http')";

constexpr std::string_view kColumns =
    "job_id, ended_at_ms, uid, tenant, profile, in_session, error_code, is_system_error, exit_code, wall_ms, "
    "cpu_ms, queue_ms, tool_wait_ms, tool_calls, heap_mb, peak_memory_mb, code_sha256";

Stored<bool> insert(Statement& statement, const Entry& entry) {
  const Stats& stats = entry.stats;
  const auto code =
      entry.error_code.empty() ? std::nullopt : std::optional<std::string_view>(entry.error_code);
  const auto hash = entry.code_sha256.empty() ? std::nullopt : std::optional(Blob{entry.code_sha256});
  return statement
      .with(entry.job_id, entry.ended_at_ms, entry.uid, entry.tenant, entry.profile,
            std::int64_t{entry.in_session}, code, std::int64_t{entry.is_system_error}, entry.exit_code,
            stats.wall_ms, stats.cpu_ms, stats.queue_ms, stats.tool_wait_ms, stats.tool_calls, stats.heap_mb,
            stats.peak_memory_mb, hash, entry.caller)
      .step();
}

// Into an entry that is reused, so that a long scan allocates next to nothing.
void read_row(const Statement& row, Entry& entry) {
  int column = 0;
  entry.job_id = row.bytes(column++);
  entry.ended_at_ms = row.integer(column++).value_or(0);
  entry.uid = row.integer(column++);
  entry.tenant = row.bytes(column++);
  entry.profile = row.bytes(column++);
  entry.in_session = row.integer(column++) == 1;
  entry.error_code = row.bytes(column++);
  entry.is_system_error = row.integer(column++) == 1;
  entry.exit_code = row.integer(column++);
  entry.stats.wall_ms = row.real(column++).value_or(0);
  entry.stats.cpu_ms = row.real(column++);
  entry.stats.queue_ms = row.real(column++).value_or(0);
  entry.stats.tool_wait_ms = row.real(column++).value_or(0);
  entry.stats.tool_calls = row.integer(column++).value_or(0);
  entry.stats.heap_mb = row.real(column++);
  entry.stats.peak_memory_mb = row.real(column++);
  entry.code_sha256 = row.bytes(column++);
  entry.caller = row.bytes(column);
}

// 0 for a file that has no table yet. Call it within a transaction, so that the answer stays true.
Stored<std::int64_t> version_of(Database& database) {
  const auto application = database.integer("PRAGMA application_id");
  RETURN_IF_FAILED(application);
  const auto version = database.integer("PRAGMA user_version");
  RETURN_IF_FAILED(version);
  if (*application == kApplicationId && *version >= 1 && *version <= kVersion) return *version;
  if (*application == kApplicationId && *version > kVersion) {
    return failure(
        "a later sandboxd wrote it in format {}, and this one knows format {}; it is left untouched",
        *version, kVersion);
  }
  if (*application == 0 && *version == 0) {
    const auto objects = database.integer("SELECT count(*) FROM sqlite_schema");
    RETURN_IF_FAILED(objects);
    if (*objects == 0) return 0;
  }
  return failure("it is another program's database, and is left untouched");
}

Stored<> begin_writing(Database& database) {
  RETURN_IF_FAILED(database.execute("BEGIN"));
  const auto first_seen = version_of(database);
  RETURN_IF_FAILED(first_seen);
  RETURN_IF_FAILED(database.execute("COMMIT"));
  // This one takes effect only before the first page is written.
  if (*first_seen == 0) RETURN_IF_FAILED(database.execute("PRAGMA auto_vacuum = INCREMENTAL"));

  RETURN_IF_FAILED(database.execute("PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE"));
  // Another daemon may have got in between.
  const auto version = version_of(database);
  RETURN_IF_FAILED(version);
  if (*version == kVersion) return {};
  for (const char* migration : std::span(kMigrations).subspan(static_cast<std::size_t>(*version)))
    RETURN_IF_FAILED(database.execute(migration));
  return database.execute(
      text("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kVersion));
}

Stored<> keep_newest(Database& database, std::int64_t rows) {
  return database.execute(text("DELETE FROM jobs WHERE id <= (SELECT max(id) FROM jobs) - {}", rows));
}

Stored<> fit_size(Database& database, std::int64_t most_bytes) {
  for (;;) {
    const auto size =
        database.integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    RETURN_IF_FAILED(size);
    if (*size <= most_bytes) return {};
    const auto free =
        database.integer("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size");
    RETURN_IF_FAILED(free);
    const auto rows = database.integer("SELECT (SELECT max(id) FROM jobs) - (SELECT min(id) FROM jobs) + 1");
    RETURN_IF_FAILED(rows);
    const std::int64_t used = *size - *free;
    if (used <= most_bytes || *rows == 0) return database.execute("PRAGMA incremental_vacuum");
    // A little more than is needed, since rows differ in size.
    const double share = 0.99 * static_cast<double>(most_bytes) / static_cast<double>(used);
    RETURN_IF_FAILED(keep_newest(database, static_cast<std::int64_t>(static_cast<double>(*rows) * share)));
  }
}

}  // namespace

// SQLite would take a relative path that starts with "file:" for a URI.
Store::Store(const std::string& folder)
    : folder_(folder), path_(text("{}{}/history.db", folder.starts_with('/') ? "" : "./", folder)) {}

Stored<Database> Store::open() {
  RETURN_IF_FAILED(make_folders(folder_, 0700));
  // SQLite would make the file readable by all. Its journal takes the file's mode.
  auto file = open_file(path_, O_RDWR | O_CREAT | O_NONBLOCK, 0600);
  RETURN_IF_FAILED(file);
  struct stat status{};
  if (::fstat(file->get(), &status) != 0 || !S_ISREG(status.st_mode))
    return failure("it is not a regular file");
  opened_inode_ = status.st_ino;
  // Closing a descriptor later would drop the locks that SQLite holds on the file.
  file->reset();
  return Database::open(path_);
}

Stored<> Store::append(const std::deque<Entry>& entries, const Config::History& bounds) {
  auto database = open();
  RETURN_IF_FAILED(database);
  RETURN_IF_FAILED(begin_writing(*database));
  auto statement = database->prepare(
      text("INSERT INTO jobs ({}, caller) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", kColumns));
  RETURN_IF_FAILED(statement);
  for (const Entry& entry : entries) RETURN_IF_FAILED(insert(*statement, entry));
  RETURN_IF_FAILED(
      database->execute(text("DELETE FROM jobs WHERE ended_at_ms < {}", unix_time_ms() - bounds.max_age_ms)));
  RETURN_IF_FAILED(keep_newest(*database, bounds.max_rows));
  RETURN_IF_FAILED(fit_size(*database, bounds.max_bytes));
  return database->execute("COMMIT");
}

Stored<> Store::scan(const Scope& scope, const Visitor& visit) {
  auto database = open();
  RETURN_IF_FAILED(database);
  RETURN_IF_FAILED(database->execute("BEGIN"));
  const auto version = version_of(*database);
  RETURN_IF_FAILED(version);
  if (*version == 0) return {};
  // The first write migrates the file, and the disk may be too full for one.
  const std::string caller =
      *version == 1 ? std::string(kCallerOfUid) : text("coalesce(caller, {})", kCallerOfUid);
  auto rows = database->prepare(
      text("SELECT {0}, {1} FROM jobs WHERE ended_at_ms >= ?1 AND (?2 IS NULL OR {1} = ?2) ORDER "
           "BY ended_at_ms DESC, id DESC",
           kColumns, caller));
  RETURN_IF_FAILED(rows);
  rows->with(scope.since_ms, scope.caller);
  for (Entry entry;;) {
    const auto has_row = rows->step();
    RETURN_IF_FAILED(has_row);
    if (!*has_row) return {};
    read_row(*rows, entry);
    if (!visit(entry)) return {};
  }
}

Result<std::string> Store::set_aside() {
  // Of two daemons that find the same damage, the second must not move the file that the first has begun.
  const auto lock = open_file(folder_, O_RDONLY | O_DIRECTORY);
  RETURN_IF_FAILED(lock);
  if (::flock(lock->get(), LOCK_EX | LOCK_NB) != 0) return system_failure("cannot lock", folder_);
  if (struct stat status{}; ::stat(path_.c_str(), &status) != 0 || status.st_ino != opened_inode_) return "";

  for (int number = 1; number <= kMostSetAside; ++number) {
    std::string aside = text("{}.damaged-{}", path_, number);
    if (::access(aside.c_str(), F_OK) == 0) continue;
    // A journal that stayed behind would be played into the next file.
    for (const char* suffix : {"-journal", "-wal", "-shm"})
      std::ignore = std::rename((path_ + suffix).c_str(), (aside + suffix).c_str());
    if (std::rename(path_.c_str(), aside.c_str()) != 0) return system_failure("cannot rename it to", aside);
    return aside;
  }
  return failure("{} damaged files lie beside it already: remove them", kMostSetAside);
}

}  // namespace sandboxd::history
