# shellcheck shell=bash
# The libraries that hack/cross links with. Each function fills $SYSROOT/usr for $TRIPLE, with $CC.

CROSS=$BUILD/cross

# For each source package, the options that leave out what podmutator doesn't use.
declare -A CMAKE_OPTIONS=(
    [json-c]="-DDISABLE_WERROR=ON"
    [libyaml]="-DYAML_STATIC_LIB_NAME=yaml"
    [pcre2]="-DPCRE2_BUILD_PCRE2GREP=OFF -DPCRE2_BUILD_TESTS=OFF"
    [libevent]="-DEVENT__LIBRARY_TYPE=STATIC -DEVENT__DISABLE_TESTS=ON -DEVENT__DISABLE_SAMPLES=ON
                -DEVENT__DISABLE_REGRESS=ON -DEVENT__DISABLE_BENCHMARK=ON"
    [curl]="-DHTTP_ONLY=ON -DBUILD_CURL_EXE=OFF -DCURL_USE_LIBSSH2=OFF -DCURL_USE_LIBPSL=OFF"
    [check]=""
)

unpack_debian_armhf() {
    local archive link
    own_apt install --yes --download-only --no-install-recommends "${DEBIAN_LIBRARIES[@]}" check
    for archive in "$BUILD"/apt/archives/*.deb; do
        dpkg-deb --extract "$archive" "$SYSROOT"
    done
    find "$SYSROOT" -type l -lname '/*' | while read -r link; do
        ln -sfn "$SYSROOT$(readlink "$link")" "$link"
    done
}

# source_folder PACKAGE: unpacks a Debian source package, and prints where.
source_folder() {
    local folder=$CROSS/sources/$1
    if [[ ! -d $folder ]]; then
        download_source "$1" "$folder.download"
        # Debian's patches suit its own way of building.
        quietly dpkg-source --skip-patches --extract "$folder.download"/*.dsc "$folder"
    fi
    echo "$folder"
}

build_openssl() {
    local source folder=$SYSROOT/objects/openssl
    source=$(source_folder openssl)
    say "Building openssl for $TRIPLE"
    mkdir -p "$folder"
    (cd "$folder" && quietly "$source/Configure" linux-generic64 -O0 --prefix="$SYSROOT/usr" \
        --libdir=lib no-{shared,module,asm,tests,engine,legacy,cmp,cms,ct,ts,srp,dtls,comp} \
        no-{aria,bf,blake2,camellia,cast,ec2m,idea,md4,mdc2,rc2,rc4,seed,sm2,sm3,sm4,whirlpool})
    quietly make -C "$folder" -j"$JOBS" install_dev
}

# build_with_cmake SYSTEM PACKAGE...
build_with_cmake() {
    local package source folder
    for package in "${@:2}"; do
        source=$(source_folder "$package")
        folder=$SYSROOT/objects/$package
        say "Building $package for $TRIPLE"
        # shellcheck disable=SC2086 # the options are a list of words
        quietly cmake -S "$source" -B "$folder" -DCMAKE_SYSTEM_NAME="$1" -DCMAKE_BUILD_TYPE=None \
            -DCMAKE_AR="$AR" -DCMAKE_RANLIB="$RANLIB" -DCMAKE_INSTALL_NAME_TOOL=true \
            -DCMAKE_FIND_ROOT_PATH="$SYSROOT" -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}=ONLY \
            -DCMAKE_INSTALL_PREFIX="$SYSROOT/usr" -DCMAKE_INSTALL_LIBDIR=lib \
            -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF ${CMAKE_OPTIONS[$package]}
        quietly make -C "$folder" -j"$JOBS" install
    done
}

build_musl_libraries() {
    build_openssl
    build_with_cmake Linux json-c libyaml pcre2 libevent curl check
    # libyaml's CMake files install none.
    printf 'Name: yaml\nDescription:\nVersion: 0.2.5\nLibs: -L%s -lyaml\n' "$SYSROOT/usr/lib" \
        >"$PKG_CONFIG_LIBDIR/yaml-0.1.pc"
}

# get_macos_libraries CONDA-PLATFORM
get_macos_libraries() {
    CONDA_OVERRIDE_OSX=13 conda_install "$SYSROOT/usr" --platform "$1" libcurl openssl yaml zlib
    build_with_cmake Darwin json-c pcre2 libevent
}
