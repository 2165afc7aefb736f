# Debian releases in directories of the cache, for the tests that need other tools than the machine's.

AS_ROOT=()
((EUID == 0)) || AS_ROOT=(sudo --preserve-env)

# create_root SUITE: a minimal system in the current directory, from the machine's own Debian mirror.
create_root() {
  local mirror
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  "${AS_ROOT[@]}" debootstrap --variant=minbase "$1" . ${mirror:+"$mirror"} >/dev/null
  "${AS_ROOT[@]}" cp /etc/hosts /etc/resolv.conf etc/
  # The root trusts the certificate authorities that the machine's administrator has added.
  [[ ! -d /usr/local/share/ca-certificates ]] || "${AS_ROOT[@]}" cp -rT /usr/local/share/ca-certificates usr/local/share/ca-certificates
  # A mirror's copy of unstable may be older than the week for which its index is valid.
  echo 'Acquire::Check-Valid-Until "false";' | "${AS_ROOT[@]}" tee etc/apt/apt.conf.d/rcc-tests >/dev/null
  echo force-unsafe-io | "${AS_ROOT[@]}" tee etc/dpkg/dpkg.cfg.d/rcc-tests >/dev/null
}

# run_in_root DIRECTORY COMMAND...: the project, its binaries, Rust and the current directory keep their paths.
run_in_root() {
  local root=$1 cargo_home=${CARGO_HOME:-$HOME/.cargo} rustup_home=${RUSTUP_HOME:-$HOME/.rustup}
  shift
  local mounts=(/dev /proc "$ROOT" "${RCC%/*}" "${COMPARE_OBJECTS%/*}" "$PWD" "$cargo_home" "$rustup_home")
  "${AS_ROOT[@]}" env MOUNTS="$(printf '%s\n' "${mounts[@]}")" RCC_TEST_CACHE=/var/cache/rcc-tests TMPDIR=/tmp \
    CARGO_HOME="$cargo_home" RUSTUP_HOME="$rustup_home" PATH="$cargo_home/bin:/usr/sbin:/usr/bin:/sbin:/bin" \
    unshare --mount bash -ec '
      mount --bind "$0" "$0"
      while read -r directory; do
        [[ ! -d $directory ]] || { mkdir -p "$0$directory"; mount --rbind "$directory" "$0$directory"; }
      done <<<"$MOUNTS"
      exec chroot "$0" env --chdir="$PWD" "$@"' "$root" "$@"
}

# run_script: runs the test in $0. Those that compare with the reference release of the GNU tools, or that build
# today's packages, run in Debian unstable.
run_script() {
  local root
  if [[ ! $0 =~ /slow/(gas|ld|unstable)/ || -n ${IS_IN_UNSTABLE-} ]]; then
    source "$0"
    return
  fi
  root=$(cached root-sid create_root sid)
  { flock 9; run_in_root "$root" "$TESTS/install-packages" --projects --reference; } 9>"$root.lock"
  run_in_root "$root" IS_IN_UNSTABLE=1 bash -c 'source "$TESTS/prelude.sh"; run_script' "$0"
}
