#!/usr/bin/env bash
# Usage: ./build.sh [STEP]
#
# Installs missing packages and builds build/bin/perfhost. Then:
#   demo                  profiles a small program, and writes build/demo.html
#   all                   builds the tests too, and installs the linters
#   test                  runs all tests
#   lint                  checks the format of the source and runs the linters
#   machines [GUEST...]   runs tests on real kernels of x86-64 and arm64, under QEMU
#   chdb                  runs the tests of stores on today's ClickHouse
#   package               writes a .deb and a tarball into build
#   benchmark [CASE...]   times perfhost beside perf
#   sanitize [thread]     runs the tests under ASan and UBSan, or TSan, in a build of its own
#   fuzz [SECONDS]        runs each fuzz target, for ten minutes by default
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

# Once a build folder has the tests, it keeps them.
build() {
  local step=$1 options=() targets=(perfhost bundled-plugins examples demo-program)
  config/install-packages build "$@"
  if [[ $step == test ]]; then
    options=(-DPERFHOST_BUILD_TESTS=ON)
    targets=(all)
    if command -v npm >/dev/null; then config/javascript/install; fi
    config/install-runtimes build/runtimes
    config/install-clickhouse build/clickhouse
  elif [[ $step == machines ]]; then
    options=(-DPERFHOST_BUILD_TESTS=ON)
    targets=(guest-files)
  fi
  cmake -S . -B build -G Ninja --log-level=WARNING "${options[@]}"
  cmake --build build --parallel "$(nproc)" --target "${targets[@]}"
}

build_sanitized() {
  local clang
  config/install-packages build test sanitize
  clang=$(command -v clang-19 || command -v clang)
  CC=$clang CXX=${clang%clang*}clang++${clang##*clang} cmake -S . -B "$1" -G Ninja --log-level=WARNING \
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
  all)
    build test lint
    ;;
  test)
    build test
    ctest --test-dir build --output-on-failure --no-tests=error
    ;;
  lint)
    build test lint
    .ci/lint
    ;;
  machines)
    build machines
    /usr/bin/python3 -B tests/machines/run.py "${@:2}"
    ;;
  chdb)
    build test
    tests/commands/stores/chdb/run build
    ;;
  package)
    build package
    (cd build && cpack)
    ;;
  benchmark)
    build benchmark
    config/install-clickhouse build/clickhouse
    cmake --build build --target benchmark-programs
    /usr/bin/python3 tests/performance/run.py "${@:2}"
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
    sed -n '2,14s/^# \?//p' build.sh >&2
    exit 2
    ;;
esac
