// Linked into every sanitized program, so that its reports are found whoever started it, with whatever
// environment, and whatever became of its stderr and exit status.

extern "C" const char* __asan_default_options() {
  return "log_path=" REPORTS "/asan:detect_stack_use_after_return=1:check_initialization_order=1";
}

extern "C" const char* __ubsan_default_options() {
  return "log_path=" REPORTS "/ubsan:print_stacktrace=1";
}
