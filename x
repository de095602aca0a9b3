#!/usr/bin/env bash
# Sets up, builds, tests and runs Warpschool. `./x help` lists the commands.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}/warpschool
toolchain=$data/toolchain
binaries=$root/target/release
native=(--workspace --exclude warpschool-pages --exclude warpschool-worker)

MICROMAMBA_URL=https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-linux-64
MICROMAMBA_SHA256=9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b

usage() {
  cat <<'TEXT'
./x serve [FLAGS]  Install the toolchain, build, and serve
./x build          Install the toolchain, and build target/release/warpschool
./x test           Install all that the checks need, and run them
./x lint           Run only the formatter and the linters, once `./x test` has installed them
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
  local part=$data/micromamba.part
  say "Downloading micromamba"
  if has curl; then
    curl --fail --location --progress-bar --output "$part" "$MICROMAMBA_URL"
  else
    wget --output-document "$part" "$MICROMAMBA_URL"
  fi || fail "cannot download micromamba with curl or wget. Put micromamba, mamba or conda on PATH."
  sha256sum --check --status <<<"$MICROMAMBA_SHA256  $part" || fail "the download of micromamba is damaged. Try again."
  chmod +x "$part"
  mv "$part" "$data/micromamba"
}

install_toolchain() {
  local installer packages verb=create
  [[ -d $toolchain/conda-meta ]] && verb=install
  for installer in micromamba mamba conda "$data/micromamba"; do has "$installer" && break; done
  has "$installer" || download_micromamba
  # The three installers agree on a list of packages, but not on how to update from a file.
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- //p' "$root/environment.yml")
  say "Installing the toolchain, about 4 GB, into $toolchain"
  "$installer" "$verb" --yes --prefix "$toolchain" --override-channels --channel conda-forge "${packages[@]}" ||
    fail "the toolchain could not be installed. The cause is above; run this again once it is mended."
}

set_up() {
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "Warpschool needs Linux on x86-64. On Windows, use WSL 2."
  # Under root the jail runs as another user, who must be able to read the toolchain.
  umask 022
  mkdir -p "$data"
  (
    flock 9
    when_changed "$root/environment.yml" "$toolchain/environment.yml" install_toolchain
  ) 9>"$data/toolchain.lock"

  # The build takes nothing from the system: neither its Rust nor its C compiler.
  local gnu=$toolchain/bin/x86_64-conda-linux-gnu
  export PATH=$toolchain/bin:$PATH CARGO=${CARGO:-$toolchain/bin/cargo} CARGO_TARGET_DIR=$root/target
  export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=${CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER:-$gnu-cc}
  export CC_x86_64_unknown_linux_gnu=$gnu-cc AR_x86_64_unknown_linux_gnu=$gnu-ar
  unset RUSTC CARGO_BUILD_TARGET
}

# Every native build names the same packages, so that each dependency has one set of features and builds once.
cargo_native() { "$CARGO" "$1" --release "${native[@]}" "${@:2}"; }

build() (
  cd "$root"
  set_up
  say "Building the runner and the bundler (1 of 3)"
  cargo_native build --bin warpschool-runner --bin warpschool-bundle
  say "Building the web files (2 of 3)"
  "$binaries/warpschool-bundle"
  say "Building warpschool, which embeds them (3 of 3)"
  cargo_native build --bin warpschool
)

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
  say "$1"
  "${@:2}" || failures+=("$1")
}

stop_if_any_failed() {
  ((${#failures[@]} == 0)) || { printf 'x: failed: %s\n' "${failures[@]}" >&2; exit 1; }
}

lint_all() {
  local failures=()
  cd "$root"
  set_up
  check rustfmt "$CARGO" fmt --all --check
  check shellcheck shellcheck x .ci/run tests/cuda-corpus/bench
  check "clippy, native" "$CARGO" clippy --locked "${native[@]}" --all-targets -- -D warnings
  check "clippy, wasm" "$CARGO" clippy --locked --target wasm32-unknown-unknown \
    --package warpschool-pages --package warpschool-worker --all-targets -- -D warnings
  check "clippy, wasm harness" "$CARGO" clippy --locked --target wasm32-unknown-unknown --lib \
    --package warpschool-worker --package warpschool-speed -- -D warnings
  check "ESLint and tsc, pages" npm --prefix frontend run lint
  check "ESLint and tsc, browser tests" npm --prefix tests/browser run lint
  stop_if_any_failed
}

test_all() {
  local failures=() linting
  cd "$root"
  set_up
  set_up_browser_tests
  build
  # The linters take the processor time that the tests leave over.
  nice -n 19 "$root/x" lint >"$root/target/lint.log" 2>&1 &
  linting=$!
  check "Rust tests" cargo_native test --no-fail-fast
  check "The simulator, native and wasm alike" speed agree
  check "Lessons" "$binaries/warpschool" validate
  check "Browser tests" npm --prefix tests/browser test
  check "The formatter and the linters" wait "$linting"
  cat "$root/target/lint.log"
  stop_if_any_failed
  say "Every check passed"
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
    *) fail "the benchmarks are: latency, programs, cost-model, simulator, lessons" ;;
  esac
}

case ${1:-help} in
  help) usage ;;
  build) build ;;
  test) test_all ;;
  lint) lint_all ;;
  bench) bench "${@:2}" ;;
  *)
    # Standard input and output belong to the command.
    build </dev/null >&2
    exec "$binaries/warpschool" "$@"
    ;;
esac
