# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

BUILD_PACKAGES=(g++ cmake ninja-build libblis-serial-dev libboost-context-dev libcli11-dev libfmt-dev libhwy-dev
    libsleef-dev nlohmann-json3-dev)
# shellcheck disable=SC2034  # for the scripts that source this one
TEST_PACKAGES=("${BUILD_PACKAGES[@]}" clang clangd dpkg-dev fish gdb make libgmock-dev libgtest-dev libopenmpi-dev
    librapidcheck-dev openmpi-bin python3-dev python3-markdown-it python3-numpy python3-pytest python3-venv zsh)
TOOLS=$PWD/build/tools

say() {
    printf '\n== %s\n' "$*" >&2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "error: this needs root, and there is no sudo: $*" >&2
        return 1
    fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# One source that cannot be reached need not stop an install from the others.
update_package_lists() {
    [[ -n ${lists_are_fresh:-} ]] || as_root apt-get update -qq || true
    lists_are_fresh=yes
}

# install_packages PACKAGE... touches nothing, and needs no root, if they are all there.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "There is no apt-get here, so these or their equivalents must be installed already: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    say "Installing ${missing[*]}"
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# configure FOLDER [CMAKE_ARGUMENT...] sets up a build from the preset that ASCRIG_PRESET names.
configure() {
    cmake --preset "${ASCRIG_PRESET:-default}" --log-level=WARNING -B "$@"
}

# The Python package's module is built for this one, and loads in no other.
system_python_release() {
    PATH=/usr/bin:$PATH python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])'
}

# install_tools REQUIREMENT... installs into a virtual environment of the system's Python, which also sees its NumPy.
install_tools() {
    local python=/usr/bin/python3
    [[ -x $python ]] || python=python3
    [[ -x $TOOLS/bin/pip ]] || $python -m venv --system-site-packages "$TOOLS"
    "$TOOLS/bin/python" -m pip install --quiet "$@"
}

# configure_with_python FOLDER [CMAKE_ARGUMENT...] is `configure`, with what the Python package's module needs.
configure_with_python() {
    install_tools --requirement packaging/requirements.txt
    configure "$@" -DPython_EXECUTABLE="$TOOLS/bin/python" -Dnanobind_DIR="$("$TOOLS/bin/python" -m nanobind --cmake_dir)"
}
