#pragma once

#include "worker/memory/address_space.h"

// A fork and an exit pay for each mapping, and V8 comes with some forty libraries of five mappings each, most
// of which no job touches. So the small ones are copied to the heap and replaced with inaccessible memory,
// which the kernel merges. The first fault on one maps it again, with the protection that it had.
namespace sandboxd {

// The handler of SIGSEGV must be in place, and must call restore_lazy_mapping. V8 must have started: until
// then it changes the protection of some of these.
void make_small_mappings_lazy(const AddressSpace& space);

// Safe in a signal handler. True if `address` lay in a lazy mapping, and the access may now be tried again.
bool restore_lazy_mapping(const void* address);

}  // namespace sandboxd
