#pragma once

#include "tests/support/daemon.h"

// Jobs that stay in progress for as long as a test needs, however slow the machine is.
namespace sandboxd::test {

// Limits that no test reaches by accident.
Json no_hurry();

// Each logs "started", and never ends by itself.
Job spinning_job();
Job sleeping_job();

// A job on a connection of its own, and the worker that has it.
struct RunningJob {
  Client client;
  int id = 0;
  pid_t worker = 0;

  // Lets a held job go on.
  void release() const;
  Json outcome() { return client.result(id); }
};

// Returns once `job` has a worker.
RunningJob start_job(const Daemon& daemon, const Job& job);

// Returns once a spinning job is in its loop.
RunningJob start_spinning(const Daemon& daemon);

// Makes `job`, which must be a function, active, and keeps its code from running until it is released.
RunningJob hold_job(const Daemon& daemon, const Job& job);

}  // namespace sandboxd::test
