#!/usr/bin/env bash
# Usage: ./build.sh [STEP]
#
# Installs missing packages and builds build/bin/perfhost. Then:
#   demo                  profiles a small program, and writes build/demo.html
#   test                  runs all tests
#   lint                  checks the format of the source and runs the linters
#   package               writes a .deb and a tarball into build
#   benchmark [CASE...]   times perfhost beside perf
#   sanitize [thread]     runs the tests under ASan and UBSan, or TSan, in a build of its own
#   fuzz [SECONDS]        runs each fuzz target, for ten minutes by default
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

install_packages() {
  local packages package missing=() as_root=()
  mapfile -t packages < <(awk -v steps="^(build|$1)\$" '$1 ~ steps { print $2 }' config/packages.txt)
  if ! grep -qx 'ID=debian' /etc/os-release 2>/dev/null; then
    echo "This is not Debian. The build needs your system's equivalents of: ${packages[*]}" >&2
    return
  fi
  for package in "${packages[@]}"; do
    # Node.js from its makers includes npm, and conflicts with Debian's.
    [[ $package == npm ]] && command -v npm >/dev/null && continue
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Once a build folder has the tests, it keeps them.
build() {
  local step=$1 options=() targets=(perfhost bundled-plugins examples demo-program)
  install_packages "$step"
  if [[ $step == test || $step == lint ]]; then
    options=(-DPERFHOST_BUILD_TESTS=ON)
    targets=(all)
    if command -v npm >/dev/null; then config/javascript/install; fi
  fi
  cmake -S . -B build -G Ninja --log-level=WARNING "${options[@]}"
  cmake --build build --parallel "$(nproc)" --target "${targets[@]}"
}

build_sanitized() {
  install_packages 'test|sanitize'
  CC=clang-19 CXX=clang++-19 cmake -S . -B "$1" -G Ninja --log-level=WARNING \
    -DPERFHOST_BUILD_TESTS=ON -DPERFHOST_SANITIZERS="$2"
  cmake --build "$1" --parallel "$(nproc)"
}

case "${1:-}" in
  "")
    build build
    ;;
  demo)
    build build
    build/bin/perfhost profile -o build/demo.html -- build/tests/programs/demo-program
    ;;
  test)
    build test
    ctest --test-dir build --output-on-failure --no-tests=error
    ;;
  lint)
    install_packages test
    build lint
    .ci/lint
    ;;
  package)
    build package
    (cd build && cpack)
    ;;
  benchmark)
    build benchmark
    cmake --build build --target benchmark-programs
    /usr/bin/python3 tests/benchmarks/run.py "${@:2}"
    ;;
  sanitize)
    if [[ ${2:-} == thread ]]; then
      folder=build/thread sanitizers=thread
    else
      folder=build/address sanitizers=address,undefined,fuzzer-no-link
    fi
    build_sanitized "$folder" "$sanitizers"
    ctest --test-dir "$folder" --output-on-failure --no-tests=error
    ;;
  fuzz)
    build_sanitized build/address address,undefined,fuzzer-no-link
    tests/fuzz/run build/address "${2:-600}"
    ;;
  *)
    sed -n '2,11s/^# \?//p' build.sh >&2
    exit 2
    ;;
esac
