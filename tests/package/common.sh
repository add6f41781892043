# shellcheck shell=bash
# Sourced by each test: gives it a $scratch folder, and ways to end.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

skip() {
  echo "$*" >&2
  exit 77
}

need_packages() {
  [[ -d ${packages:?} ]] || skip "packages are made from the conda-forge toolchain"
}

# Unpacks the .deb into the folder $1, without the large files that are not the package's own work.
unpack_small_deb() {
  command -v dpkg-deb >/dev/null || skip "dpkg is not installed"
  need_packages
  dpkg-deb --raw-extract "$packages"/*.deb "$1"
  rm -r "$1"/usr/{lib/sandboxd,libexec,share/sandboxd/profiles}
  sed -i -E '\%usr/(lib/sandboxd|libexec|share/sandboxd/profiles)/%d' "$1/DEBIAN/md5sums"
}
