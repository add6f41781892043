// Usage: duckdb-alone SQL
// Runs it twice in the library that the workers load, on one thread and with no sandbox. Prints the second
// run's milliseconds of wall time and of CPU time.

#include <chrono>
#include <cstdio>
#include <ctime>

#include "worker/sql/duckdb_api.h"

int main(int count, char** arguments) {
  using namespace sandboxd::duck;
  Owned<Instance> instance;
  Owned<Connection> connection;
  if (count != 2 || duckdb_open_ext(nullptr, std::out_ptr(instance), nullptr, nullptr) != State::Success ||
      duckdb_connect(instance.get(), std::out_ptr(connection)) != State::Success)
    return 2;
  const auto run = [&](const char* sql) {
    const Owned<QueryResult> result(new QueryResult{});
    if (duckdb_query(connection.get(), sql, result.get()) == State::Success) return true;
    std::fprintf(stderr, "%s\n", duckdb_result_error(result.get()));
    return false;
  };
  if (!run("SET threads = 1; SET autoinstall_known_extensions = false") || !run(arguments[1])) return 1;
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  if (!run(arguments[1])) return 1;
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  std::printf("[%f, %f]\n", took.count(),
              1e3 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
  return 0;
}
