-- A history.db of version 1, with recent rows of two users and of an HTTP caller. This text never changes.
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = 1935833188;
PRAGMA user_version = 1;
CREATE TABLE jobs (
  id INTEGER PRIMARY KEY, job_id TEXT NOT NULL, ended_at_ms INTEGER NOT NULL, uid INTEGER,
  tenant TEXT NOT NULL, profile TEXT NOT NULL, in_session INTEGER NOT NULL, error_code TEXT,
  is_system_error INTEGER NOT NULL, exit_code INTEGER, wall_ms REAL NOT NULL, cpu_ms REAL,
  queue_ms REAL NOT NULL, tool_wait_ms REAL NOT NULL, tool_calls INTEGER NOT NULL, heap_mb REAL,
  peak_memory_mb REAL, code_sha256 BLOB
);
CREATE INDEX jobs_by_time ON jobs (ended_at_ms);
INSERT INTO jobs VALUES
  (1, 'old-1', (unixepoch() - 30) * 1000, 0, 'a', 'default', 0, NULL, 0, NULL, 1.8, 1.5, 0.1, 0, 0, 7.7, 0.5, x'6b86'),
  (2, 'old-2', (unixepoch() - 20) * 1000, NULL, '', 'default', 0, 'RUNTIME', 0, NULL, 1.4, 1.3, 0, 0, 0, 7.7, 0.4, NULL),
  (3, 'old-3', (unixepoch() - 10) * 1000, 1000, '', 'default', 1, 'TIMEOUT', 0, NULL, 50.7, 48.8, 0, 0, 0, NULL, 0.7, NULL);
