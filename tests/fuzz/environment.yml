# What scripts/fuzz adds to the toolchain, in .toolchain-fuzz/.
name: sandboxd-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  # libFuzzer and the sanitizers, and what puts names in their reports.
  - compiler-rt=22
  - llvm-tools=22
  # As in ../../environment.yml, whose libraries are linked.
  - libgcc-devel_linux-64=15
  - libstdcxx-devel_linux-64=15
  - sysroot_linux-64=2.34
