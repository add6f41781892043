# shellcheck shell=bash
# Sourced by the other scripts: sets $root, and offers the steps that they share.
# Set-up output goes to stderr, so that a script's stdout is its own.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
toolchain=${SANDBOXD_TOOLCHAIN:-$root/.toolchain}

find_package_manager() {
  local candidate
  for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    [[ -n $candidate ]] && command -v "$candidate" && return
  done
  cat >&2 <<'TEXT'
sandboxd takes its compiler and V8 from conda-forge, and found none of micromamba, mamba or conda.
Install one of them and run this again. micromamba is one file and needs no root:
  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html
To build with dependencies of your own, see docs/development.md.
TEXT
  return 1
}

# Makes the environment that the file $1 describes in the folder $2, unless it is there and current.
create_environment() {
  local description=$1 prefix=$2 manager
  cmp -s "$description" "$prefix/environment.yml" && return
  manager=$(find_package_manager) || return
  echo "Creating the toolchain in $prefix" >&2
  if [[ -e $prefix && ! -d $prefix/conda-meta && -n $(ls -A "$prefix") ]]; then
    echo "$prefix holds something other than a toolchain: remove it, or set SANDBOXD_TOOLCHAIN" >&2
    return 1
  fi
  rm -rf "$prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$manager" env create --prefix "$prefix" --file "$description" >&2
  cp "$description" "$prefix/environment.yml"
}

use_toolchain() {
  create_environment "$root/environment.yml" "$toolchain"
  export PATH=$toolchain/bin:$PATH
}

# Installs the npm packages that the folder $1 locks, unless they are there and current.
install_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  (cd "$1" && npm ci --no-audit --no-fund >&2)
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

# Lists the files that prettier formats. The examples are jobs, and stay as a person would send them.
javascript_sources() {
  git ls-files -z --cached --others --exclude-standard '*.js' '*.[cm]js' '*.ts' '*.[cm]ts' ':!examples/'
}

# Configures the build folder $1 on first use. Further arguments go to CMake.
configure() {
  local folder=$1
  shift
  [[ $folder/build.ninja -nt $toolchain/environment.yml ]] && return
  cmake --fresh -S "$root" -B "$folder" -G Ninja --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_COMPILER="$toolchain/bin/$(uname -m)-conda-linux-gnu-g++" \
    -DCMAKE_PREFIX_PATH="$toolchain" \
    -DCMAKE_BUILD_RPATH="$toolchain/lib" \
    -DCMAKE_COMPILE_WARNING_AS_ERROR=ON "$@" >&2
}

# Builds the named targets into build/bin.
build() {
  use_toolchain
  configure "$root/build"
  cmake --build "$root/build" --parallel "$(nproc)" --target "$@" >&2
}
