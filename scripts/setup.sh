# shellcheck shell=bash
# What the scripts share: they start in the project's folder, and install what they lack.

caller_dir=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
target=${CARGO_TARGET_DIR:-$PWD/target}

# A path as the user meant it.
from_caller() {
    case $1 in
        /*) printf '%s\n' "$1" ;;
        *) printf '%s\n' "$caller_dir/$1" ;;
    esac
}

apt_install() {
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    if ! command -v apt-get >/dev/null; then
        echo "Please install these with your package manager, and run this again: $*" >&2
        exit 2
    fi
    echo "Missing, and about to be installed with ${sudo[*]:+sudo }apt-get: $*" >&2
    "${sudo[@]}" apt-get update -qq >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need COMMAND:PACKAGE...  Installs the packages whose commands are missing.
need() {
    local pair missing=()
    for pair in "$@"; do
        command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
}

# Puts a Python with the packages of scripts/requirements.txt first on the PATH.
need_python() {
    need python3:python3
    if ! cmp -s scripts/requirements.txt "$target/venv/requirements.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        echo "Installing the Python packages of scripts/requirements.txt in $target/venv" >&2
        python3 -m venv "$target/venv"
        "$target/venv/bin/pip" install --quiet --disable-pip-version-check -r scripts/requirements.txt
        cp scripts/requirements.txt "$target/venv/"
    fi
    export PATH="$target/venv/bin:$PATH"
}

# The outside test data. The path is made absolute, because tests and benchmarks run in other folders.
ASSETFS_SHARED=$(from_caller "${ASSETFS_SHARED:-$PWD/../shared}")
export ASSETFS_SHARED

# Prints the name of each module of tests that cannot run here.
unmet_needs() {
    [ -d "$ASSETFS_SHARED/real" ] || echo needs_shared
    [ "$(id -u)" = 0 ] || echo needs_root
}
