#pragma once

#include "worker/template/address_space.h"

// A fork and an exit pay for each mapping, and V8 comes with some forty libraries of five mappings each, most
// of which no job touches. So the small ones are copied to the heap and replaced with inaccessible memory,
// which the kernel merges. The first fault on one maps it again, with the protection that it had.
namespace sandboxd {

// The handler of SIGSEGV must be in place, and must call take_off_shelf. V8 must have started: until then it
// changes the protection of some of these.
void shelve_small_mappings(const AddressSpace& space);

// Safe in a signal handler. True if `address` was on the shelf, and the access may now be tried again.
bool take_off_shelf(const void* address);

}  // namespace sandboxd
