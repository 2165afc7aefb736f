# Unpatched Debian packages build with rcc as their compiler, and pass their own tests.
for package in hello nettle libzstd; do
  mkdir "$package"
  cp -r --preserve=mode,timestamps "$(debian_source "$package")" "$package/source"
  (
    cd "$package/source"
    DEBIAN_FRONTEND=noninteractive flock "$CACHE/apt-get.lock" apt-get -qq build-dep --no-install-recommends --arch-only . >/dev/null
    # One of zstd's tests expects a read-only directory to stop it, which root's capability would defeat.
    PATH=${RCC%/*}:$PATH CC=rcc CXX='rcc c++' setpriv --bounding-set=-dac_override \
      dpkg-buildpackage -B --no-sign --no-post-clean
    for archive in ../*.deb; do dpkg -x "$archive" ../unpacked; done
  )
done
# The debug files keep the .comment section, in which the linker names itself.
for package in */; do has "$(find "$package/unpacked" -name '*.debug' -exec readelf -p .comment {} + 2>&1)" rcc; done
eq "$(hello/unpacked/usr/bin/hello)" 'Hello, world!'
