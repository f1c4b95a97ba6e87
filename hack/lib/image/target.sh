# shellcheck shell=bash
# What the Dockerfile's steps share: the architecture to build for, its compiler, and the flags.
# Nothing that is built gets run, so another architecture needs no emulator.

umask 022
export LC_ALL=C
ARCHITECTURE=${TARGETARCH:-$(dpkg --print-architecture)}
TRIPLET=$(dpkg-architecture --host-arch "$ARCHITECTURE" --query DEB_HOST_GNU_TYPE 2>/dev/null)

# Debian's full hardening: PIE, full RELRO, stack protector, _FORTIFY_SOURCE and format checks.
# Everything is stripped, so debug information would only slow the build.
eval "$(DEB_HOST_ARCH=$ARCHITECTURE DEB_BUILD_MAINT_OPTIONS=hardening=+all \
    DEB_CFLAGS_MAINT_APPEND=-fstack-clash-protection DEB_CFLAGS_MAINT_STRIP=-g \
    dpkg-buildflags --export=sh)"

configure_for_target() {
    ./configure --build="$(dpkg-architecture --query DEB_BUILD_GNU_TYPE)" --host="$TRIPLET" \
        --disable-dependency-tracking "$@"
}

# Prints the package that installed a file. dpkg may know it under /lib or under /usr/lib.
package_of() {
    local file owner
    file=$(realpath "$1")
    owner=$(dpkg-query --search "$file" 2>/dev/null || dpkg-query --search "${file#/usr}") || return
    echo "${owner%%: *}"
}

# Prints the paths of a package's copyright file, and of the common licences that it refers to.
licences_of() {
    local copyright=/usr/share/doc/${1%:*}/copyright licence
    echo "$copyright"
    for licence in /usr/share/common-licenses/*; do
        if grep -qE "$licence([^-.A-Za-z0-9]|\.?$|\. )" "$copyright"; then
            echo "$licence"
        fi
    done
}
