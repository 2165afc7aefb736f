# Outside sources and programs, fetched once into $CACHE. Each function prints a folder; copy it before
# building in it.

CACHE=${RCC_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rcc-tests}
PATH=$PATH:$CACHE/bin

# cached NAME COMMAND...: the folder that COMMAND filled when it was first run, in that folder.
cached() {
  local folder=$CACHE/$1
  shift
  mkdir -p "$CACHE"
  (
    flock 9
    if [[ ! -e $folder.done ]]; then
      rm -rf "$folder"
      mkdir "$folder"
      (cd "$folder"; "$@") >&2 9>&-
      touch "$folder.done"
    fi
  ) 9>"$folder.lock"
  echo "$folder"
}

# debian_source PACKAGE: a source package, with Debian's patches.
debian_source() { echo "$(cached "source-$1" fetch_debian_source "$1")/source"; }

# crate_source NAME VERSION
crate_source() { echo "$(cached "crate-$1-$2" fetch_crate "$1" "$2")/source"; }

# lua_source: the interpreter's sources as its authors ship them; Debian's patches need Debian's build.
lua_source() { cached lua fetch_lua; }

sqlite_source() { echo "$(crate_source libsqlite3-sys 0.30.1)/sqlite3"; }

# binutils_source: for its test suites.
binutils_source() { cached binutils tar xf /usr/src/binutils/binutils-*.tar.xz --strip-components=1; }

# conda_packages NAME SPEC...: an environment of conda-forge packages.
conda_packages() { echo "$(cached "conda-$1" micromamba create -qy -p ./env -c conda-forge "${@:2}")/env"; }

# Source lists are kept in the cache, so that the system's own apt settings stay as they are.
private_apt() {
  local state=$CACHE/apt
  apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

fetch_source_lists() {
  mkdir -p lists/partial cache
  apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' 'Component: main' | sort -u |
    sed 's|.*|deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & main|' >sources.list
  private_apt update
}

fetch_debian_source() {
  cached apt fetch_source_lists >/dev/null
  private_apt source --download-only "$1"
  dpkg-source --no-check -x ./*.dsc source
}

fetch_lua() {
  tar xf "$(debian_source lua5.4)"/../*.orig.tar.gz --strip-components=2 --wildcards '*/src/*.[ch]'
  rm luac.c
}

fetch_crate() {
  mkdir src
  touch src/lib.rs
  printf '[workspace]\n[package]\nname = "fetch"\nedition = "2024"\n[dependencies]\n%s = "=%s"\n' "$1" "$2" >Cargo.toml
  cargo vendor --quiet --respect-source-config vendor >/dev/null
  mv "vendor/$1" source
  rm -r vendor src Cargo.*
}
