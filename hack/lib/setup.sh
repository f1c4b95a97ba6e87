# shellcheck shell=bash
# Set-up that the scripts in hack/ share. Sourcing it changes to the top of the checkout.
# Apart from Debian packages, all that it fetches or builds goes under build/.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
ROOT=$PWD
BUILD=$ROOT/build
PATH=$PATH:$BUILD/tools:/usr/sbin:/sbin
unset KUBECONFIG
# shellcheck source=hack/lib/image/libraries.sh
. hack/lib/image/libraries.sh

# Debian's interpreter, which sees the python3-* packages whatever else is on the PATH.
export PYTHON=/usr/bin/python3
export PYTHONPATH=$ROOT/tests/e2e PYTHONDONTWRITEBYTECODE=1

: "${KUBERNETES_VERSION:=1.34.3}" "${KUBERNETES_RELEASES:=https://dl.k8s.io/release}"
KUBERNETES_PROGRAMS=(kube-apiserver kube-controller-manager kube-scheduler kubectl)

# A machine that has just started often runs an apt of its own.
APT_GET=(apt-get -o DPkg::Lock::Timeout=300 -o Acquire::Retries=3)

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "${0##*/}: $*"
    exit 2
}

has() {
    command -v "$1" >/dev/null
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has sudo; then
        sudo "$@"
    else
        die "this needs root or sudo: $*"
    fi
}

update_package_lists() {
    if [[ -z ${PACKAGE_LISTS_UPDATED-} ]]; then
        # One unreachable third-party source fails the update, though the lists we need arrived.
        as_root "${APT_GET[@]}" update -qq >&2 || say "Some package lists could not be updated."
        export PACKAGE_LISTS_UPDATED=yes
    fi
}

# install_packages [PROGRAM:]PACKAGE...
# Installs the missing ones. With PROGRAM, a copy of that from anywhere else will do.
install_packages() {
    local entry missing=()
    if ! has apt-get; then
        say "Without apt-get, assuming that the equivalents of these are installed: ${*#*:}"
        return
    fi
    for entry; do
        if [[ $entry == *:* ]]; then
            has "${entry%:*}" || missing+=("${entry#*:}")
        elif [[ $(dpkg-query -Wf '${db:Status-Status}' "$entry" 2>/dev/null) != installed* ]]; then
            missing+=("$entry")
        fi
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    update_package_lists
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        "${APT_GET[@]}" install -y --no-install-recommends "${missing[@]}"
}

# unpack_program PROGRAM PACKAGE...
# Takes one program from the first package that exists. Installing it would start a service.
unpack_program() {
    local program=$1 package scratch=$BUILD/tools/unpacked
    shift
    has "$program" && return
    has apt-get || die "$program is not on the PATH"
    say "Unpacking $program"
    update_package_lists
    mkdir -p "$scratch"
    for package; do
        if (cd "$scratch" && "${APT_GET[@]}" download -qq "$package" 2>/dev/null); then
            dpkg-deb --extract "$scratch/$package"_*.deb "$scratch"
            mv "$scratch/usr/bin/$program" "$BUILD/tools/"
            rm -r "$scratch"
            return
        fi
    done
    die "could not download $program from any of: $*"
}

# own_apt ARGUMENT...
# An apt with its own lists and nothing installed. It takes the machine's Debian sources, for armhf
# and as source code, and leaves the machine's own apt and dpkg as they are. Source code comes from
# the point release, whose files stay on a mirror for longer than a security update's.
own_apt() {
    local state=$BUILD/apt
    local apt=("${APT_GET[@]}" -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status"
        -o "Dir::Cache=$state" -o "Dir::Etc::SourceList=$state/sources.list"
        -o Dir::Etc::SourceParts=- -o APT::Architecture=armhf -o APT::Architectures=armhf
        -o "APT::Sandbox::User=$(id -un)")
    if [[ ! -e $state/updated ]]; then
        update_package_lists
        mkdir -p "$state"/{lists,archives}/partial
        touch "$state/status"
        # shellcheck disable=SC2016 # apt fills these in
        apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u |
            sed 's/.*/deb &/p; /-security /d; s/^deb/deb-src/' >"$state/sources.list"
        quietly "${apt[@]}" update
        touch "$state/updated"
    fi
    quietly "${apt[@]}" "$@"
}

# download_source PACKAGE FOLDER: replaces the folder with one that holds a Debian source package.
download_source() {
    rm -rf "$2" && mkdir -p "$2"
    (cd "$2" && own_apt source --download-only --only-source "$1")
}

# conda_install PREFIX PACKAGE=VERSION...
conda_install() {
    has micromamba &&
        quietly micromamba create --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# conda_program PROGRAM PACKAGE=VERSION [NAME]
# Puts a program that Debian lacks on the PATH, as NAME if that is given. Fails if it can't.
conda_program() {
    local name=${3-$1}
    local prefix=$BUILD/tools/conda/$name
    has "$name" && return
    say "Fetching $2"
    rm -rf "$prefix"
    conda_install "$prefix" "$2" && ln -sf "$prefix/bin/$1" "$BUILD/tools/$name"
}

# Shows a command's output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || say "$output"
    return "$status"
}

install_build_packages() {
    install_packages build-essential autoconf automake pkg-config:pkg-config check \
        "${DEBIAN_LIBRARIES[@]}"
}

install_cluster_packages() {
    install_packages openssl:openssl python3-cryptography python3-requests python3-yaml
    if [[ -x ${KUBEBUILDER_ASSETS-}/etcd ]]; then
        PATH=$PATH:$KUBEBUILDER_ASSETS
    fi
    unpack_program etcd etcd-server
}

install_test_packages() {
    install_cluster_packages
    install_packages python3-jsonpatch python3-jsonschema python3-pytest python3-pytest-xdist
    install_packages bash-completion fish:fish zsh:zsh
    unpack_program promtool promtool prometheus
}

# Users have both major releases of Helm, and each calls a post-renderer in its own way.
install_deployment_tools() {
    {
        conda_program helm kubernetes-helm=4.2.0 helm4 &&
            conda_program helm kubernetes-helm=3.19.0 helm3 &&
            conda_program kustomize kustomize=5.8.1
    } || say "Without micromamba, put helm3, helm4 and kustomize on the PATH, or their tests are skipped."
}

# configure_build plain|sanitized: prepares build/plain or build/sanitized.
configure_build() {
    local options=('CFLAGS=-O2 -g1')
    [[ $1 == plain ]] || options=(--enable-sanitizers 'CFLAGS=-O1 -g1')
    [[ -f Makefile.in && -x configure ]] || quietly autoreconf --install || return
    mkdir -p "$BUILD/$1"
    [[ -f $BUILD/$1/Makefile ]] ||
        (cd "$BUILD/$1" && quietly ../../configure --enable-werror "${options[@]}")
}

# build plain|sanitized [TARGET...]
# Don't name `all` beside another target: it recurses, and both makes would write the library.
build() {
    say "Building build/$1"
    configure_build "$1" && quietly make -C "$BUILD/$1" -j"$(nproc)" "${@:2}"
}

# has_kubernetes FOLDER VERSION: whether it has all the programs, of that minor release or "any".
has_kubernetes() {
    local program
    for program in "${KUBERNETES_PROGRAMS[@]}"; do
        [[ -x $1/$program ]] || return
    done
    [[ $2 == any || $("$1/kube-apiserver" --version) == *" v${2%.*}."* ]]
}

download_kubernetes() {
    local folder=$1 version=$2 architecture program url
    architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
    install_packages curl:curl ca-certificates || return
    mkdir -p "$folder"
    for program in "${KUBERNETES_PROGRAMS[@]}"; do
        url=$KUBERNETES_RELEASES/v$version/bin/linux/$architecture/$program
        curl -fsSL --retry 3 -o "$folder/$program.part" "$url" || return
        sha256sum --check --quiet >&2 <<<"$(curl -fsSL "$url.sha256")  $folder/$program.part" ||
            return
        chmod +x "$folder/$program.part"
        mv "$folder/$program.part" "$folder/$program"
    done
}

# kubernetes_folder VERSION|any: prints the folder that holds KUBERNETES_PROGRAMS.
kubernetes_folder() {
    local version=${1/any/$KUBERNETES_VERSION} folder search
    local prefix=$BUILD/kubernetes/$version
    IFS=: read -ra search <<<"$PATH"
    for folder in "${KUBEBUILDER_ASSETS-}" "${search[@]}" "$prefix/bin"; do
        if [[ $folder ]] && has_kubernetes "$folder" "$1"; then
            realpath "$folder"
            return
        fi
    done
    say "Fetching Kubernetes $version"
    rm -rf "$prefix"
    if ! conda_install "$prefix" "kubernetes-"{server,client}"=$version"; then
        download_kubernetes "$prefix/bin" "$version" || die "could not fetch Kubernetes $version"
    fi
    echo "$prefix/bin"
}
