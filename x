#!/usr/bin/env bash
# Sets up, builds, tests and runs Warpschool. `./x help` lists the commands.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}/warpschool
toolchain=$data/toolchain
target=$root/target
binaries=$target/release
native=(--workspace --exclude=warpschool-{pages,classroom,kit,worker})

usage() {
  cat <<'TEXT'
./x serve [FLAGS]  Install the toolchain, build, and serve
./x build          Install the toolchain, and build target/release/warpschool
./x dist           Build, and pack a release archive into target/dist
./x test           Install all that the checks need, and run them
./x lint           Run only the formatter and the linters, once `./x test` has installed them
./x try FILE       Take a release archive or a binary from an empty folder to a passed CUDA exercise
./x bench NAME     Print figures. With no name, list the benchmarks
./x ARGS           Build, and run `warpschool ARGS`: try `./x --help`
TEXT
}

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'x: %s\n' "$*" >&2; exit 2; }
has() { command -v "$1" >/dev/null; }

# Runs a step, unless it has already succeeded on this very file: when_changed FILE STAMP COMMAND...
when_changed() {
  local file=$1 stamp=$2
  [[ -f $stamp && $(<"$file") == "$(<"$stamp")" ]] && return
  rm -f "$stamp"
  "${@:3}"
  cp "$file" "$stamp"
}

download_micromamba() {
  local part=$data/micromamba.$$ checksum url
  read -r checksum url <"$root/micromamba.sha256"
  say "Downloading micromamba"
  if has curl; then
    curl --fail --location --progress-bar --output "$part" "$url"
  else
    wget --output-document "$part" "$url"
  fi || fail "cannot download micromamba with curl or wget. Put micromamba, mamba or conda on PATH."
  sha256sum --check --status <<<"$checksum  $part" || fail "the download of micromamba is damaged. Try again."
  chmod +x "$part"
  mv "$part" "$data/micromamba"
}

# install_packages FOLDER PACKAGE...
install_packages() {
  local installer
  for installer in micromamba mamba conda "$data/micromamba"; do has "$installer" && break; done
  has "$installer" || download_micromamba
  # An installer that is killed may leave a record empty, and then refuses the whole folder.
  find "$1/conda-meta" -name '*.json' -empty -delete
  say "Installing $(($# - 1)) packages into $1"
  "$installer" install --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" ||
    fail "they could not be installed. The cause is above; run this again once it is mended."
}

# Gives a folder the packages that a file lists, as `warpschool setup` does: environment FILE FOLDER
environment() {
  local packages
  # The three installers agree on a list of packages, but not on how to update from a file.
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- //p' "$1")
  # This file makes the folder an environment, even if an installation is cut short. It is also the lock.
  mkdir -p "$2/conda-meta"
  (
    flock 9
    when_changed "$1" "$2/environment.yml" install_packages "$2" "${packages[@]}"
  ) 9>>"$2/conda-meta/history"
}

set_up() {
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "Warpschool needs Linux on x86-64. On Windows, use WSL 2."
  # Under root the jail runs as another user, who must be able to read the toolchain.
  umask 022
  environment "$root/environment.yml" "$toolchain"

  # The build takes nothing from the system: neither its Rust nor its C compiler.
  local gnu=$toolchain/bin/x86_64-conda-linux-gnu
  # Cargo looks for clippy and rustfmt in its home first, unless PATH gives that folder a later place.
  export PATH=$toolchain/bin:$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  export CARGO=${CARGO:-$toolchain/bin/cargo} CARGO_TARGET_DIR=$target
  # Tells backend/build.rs that it need not make them.
  export WARPSCHOOL_PARTS=$target
  export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=${CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER:-$gnu-cc}
  export CC_x86_64_unknown_linux_gnu=$gnu-cc AR_x86_64_unknown_linux_gnu=$gnu-ar
  unset RUSTC CARGO_BUILD_TARGET
}

# Every native build names the same packages, so that each dependency has one set of features and builds once.
cargo_native() { "$CARGO" "$1" --release "${native[@]}" "${@:2}"; }

# Builds what the binary embeds.
parts() {
  cd "$root"
  set_up
  say "Building the runner and the bundler (1 of 3)"
  cargo_native build --bin warpschool-runner --bin warpschool-bundle
  say "Building the web files (2 of 3)"
  "$binaries/warpschool-bundle"
}

build() (
  parts
  say "Building warpschool, which embeds them (3 of 3)"
  cargo_native build --bin warpschool
)

dist() {
  cd "$root"
  set_up
  unset WARPSCHOOL_LIVE_PAGES WARPSCHOOL_COMPRESSION
  build
  environment "$root/release/environment.yml" "$data/release-tools"
  PATH=$PATH:$data/release-tools/bin release/pack "$binaries/warpschool" "$target/dist"
}

try() {
  [[ -f ${1:-} ]] || fail "name a release archive or a binary: ./x try FILE"
  local file plain_path=$PATH
  file=$(realpath "$1")
  cd "$root"
  set_up
  set_up_browser_tests
  node tests/browser/install.ts "$file" "$plain_path"
}

# Installs Debian's package, where that is possible and COMMAND is missing: system_package COMMAND PACKAGE
system_package() {
  has "$1" && return
  if ((EUID != 0)) || ! has apt-get; then
    fail "this needs \`$1\` on PATH. Install it: on Debian, \`sudo apt-get install $2\`."
  fi
  say "Installing $2"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}"
}

# PostgreSQL, NATS, the LMS and the provider that the tests start, and the linters that the build does not need.
set_up_test_tools() {
  local tools=$data/test-tools
  # Debian keeps nats-server in /usr/sbin.
  export PATH=$toolchain/bin:$tools/bin:$PATH:/usr/sbin
  system_package nats-server nats-server
  environment "$root/tests/environment.yml" "$tools"
  when_changed "$root/tests/requirements.txt" "$tools/requirements.txt" \
    "$tools/bin/python" -m pip install --quiet --root-user-action ignore --requirement "$root/tests/requirements.txt"
}

set_up_browser_tests() {
  local folder=$root/tests/browser
  system_package chromium chromium mesa-vulkan-drivers libvulkan1
  has firefox || system_package firefox-esr firefox-esr
  when_changed "$folder/package-lock.json" "$folder/node_modules/.installed" \
    npm --prefix "$folder" ci --no-audit --no-fund
}

# Runs the simulator natively and as wasm. Naming the worker gives both crates the same wasm build of it.
speed() {
  cargo_native build --bin warpschool-speed &&
    "$CARGO" build --profile web --target wasm32-unknown-unknown --lib \
      --package warpschool-worker --package warpschool-speed &&
    "$binaries/warpschool-speed" "$1" "$root/target/wasm32-unknown-unknown/web/warpschool_speed.wasm"
}

# Runs one check and notes its failure, so that one run shows them all.
check() {
  local start=$SECONDS
  say "$1"
  "${@:2}" || failures+=("$1")
  say "$1: $((SECONDS - start)) s, and $((SECONDS / 60)) min in all"
}

stop_if_any_failed() {
  ((${#failures[@]} == 0)) || { printf 'x: failed: %s\n' "${failures[@]}" >&2; exit 1; }
}

lint_all() {
  local failures=()
  cd "$root"
  set_up
  set_up_test_tools
  check rustfmt "$CARGO" fmt --all --check
  check shellcheck shellcheck x .ci/run release/pack tests/cuda-corpus/bench
  check Licences cargo-deny --locked check licenses
  check Ruff ruff check --no-cache tests
  check "Ruff's formatter" ruff format --check --no-cache tests/campus
  # With the build's profiles and packages, clippy finds its macros and C libraries made.
  check "clippy, native" cargo_native clippy --locked --all-targets -- -D warnings
  check "clippy, the pages" "$CARGO" clippy --locked --profile web --target wasm32-unknown-unknown \
    --package=warpschool-{pages,classroom,kit} --all-targets -- -D warnings
  check "clippy, the worker" "$CARGO" clippy --locked --profile web --target wasm32-unknown-unknown --lib \
    --package warpschool-worker --package warpschool-speed -- -D warnings
  check "ESLint and tsc, pages" npm --prefix frontend run lint
  check "ESLint and tsc, browser tests" npm --prefix tests/browser run lint
  stop_if_any_failed
}

# Takes only the processor time that the tests leave over. The kernel shares that out between sessions first, and
# browsers and jails have their own, so `nice` alone would not do.
lint_when_idle() {
  # shellcheck disable=SC2016
  exec setsid bash -c '{ echo 19 >/proc/self/autogroup; } 2>/dev/null; exec nice -n 19 "$0" lint' "$root/x"
}

test_all() {
  local failures=() linting
  cd "$root"
  set_up
  set_up_test_tools
  set_up_browser_tests
  parts
  # Before the linters, which would hold cargo's lock.
  say "Building warpschool and the tests (3 of 3)"
  cargo_native test --no-run
  check "The simulator, native and wasm alike" speed agree
  lint_when_idle >"$target/lint.log" 2>&1 &
  linting=$!
  # shellcheck disable=SC2064
  trap "kill -- -$linting 2>/dev/null || true" EXIT
  check "Rust tests" cargo_native test --no-fail-fast
  check "Lessons" "$binaries/warpschool" validate
  # By now clippy has let go of cargo's lock.
  TEST_ON_POSTGRES=1 check "Rust tests, on PostgreSQL" cargo_native test --test backend -- \
    access:: accounts:: campus:: courses:: grading:: studio:: work::
  check "Browser tests" npm --prefix tests/browser test
  check "The formatter and the linters" wait_for_linters "$linting"
  stop_if_any_failed
  say "Every check passed"
}

wait_for_linters() {
  wait "$1" && return
  grep -Ev '^ +(Checking|Compiling) ' "$target/lint.log"
  return 1
}

bench() {
  cd "$root"
  case ${1:-} in
    latency)
      set_up
      set_up_browser_tests
      build
      npm --prefix tests/browser run bench -- "${@:2}"
      ;;
    programs | cost-model)
      set_up
      build
      tests/cuda-corpus/bench "$1" "$binaries/warpschool" "$toolchain"
      ;;
    simulator)
      set_up
      system_package oclgrind oclgrind
      speed bench
      ;;
    lessons)
      set_up
      build
      "$binaries/warpschool" bench --save lessons --bandwidth vector-add,reduce-shuffle,transpose "${@:2}"
      ;;
    deadline | roster | scale)
      set_up
      [[ $1 != scale ]] || set_up_test_tools
      build
      cargo_native test --bench classroom -- "$@"
      ;;
    *) fail "the benchmarks are: deadline, roster, scale, latency, programs, cost-model, simulator, lessons" ;;
  esac
}

case ${1:-help} in
  help) usage ;;
  build) build ;;
  # For backend/build.rs, under a plain `cargo build` or `cargo install`.
  parts) target=$2 binaries=$2/release parts ;;
  dist) dist ;;
  try) try "${@:2}" ;;
  test) test_all ;;
  lint) lint_all ;;
  bench) bench "${@:2}" ;;
  *)
    # Standard input and output belong to the command.
    build </dev/null >&2
    exec "$binaries/warpschool" "$@"
    ;;
esac
