# shellcheck shell=bash
# The set-up that scripts/run and scripts/test share. Sourced, with $root set to the checkout.
# Each need_* function is silent when nothing is lacking, and writes only to standard error.

: "${root:?must name the checkout}"

SOUND_PACKAGES=(libportaudio2 libpulse0 libva2 libva-drm2 libxrandr2 libgssapi-krb5-2)
QT_PACKAGES=(
    libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core
    libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0
    libxcb-shape0 libxcb-sync1 libxcb-xfixes0
)
TEST_PACKAGES=(pulseaudio pulseaudio-utils libasound2-plugins xvfb xauth)

say() { echo "Tuner: $*" >&2; }

have() { command -v "$1" >/dev/null; }

is_debian_like() { [[ -f /etc/debian_version ]] && have apt-get; }

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@")
    ((EUID == 0)) || command=(sudo "${command[@]}")
    "${command[@]}" </dev/null >&2
}

# Ubuntu 24.04 and Debian 13 add "t64" to some libraries' names, so both spellings count.
lacking_packages() {
    local installed package
    installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Architecture} ${Package}\n' |
        sed -nE "s/^installed (all|$(dpkg --print-architecture)) //p" | sed 's/t64$//')
    for package; do
        [[ $'\n'$installed$'\n' == *$'\n'"$package"$'\n'* ]] || echo "$package"
    done
}

names_in_this_release() {
    local package
    for package; do
        if apt-cache show "${package}t64" &>/dev/null; then package+=t64; fi
        echo "$package"
    done
}

# shellcheck disable=SC2046,SC2086  # package names are single words
need_packages() {
    is_debian_like || return 0
    local lacking
    lacking=$(lacking_packages "$@" | xargs)
    [[ -n $lacking ]] || return 0

    if ((EUID == 0)) || have sudo; then
        say "installing system packages with apt-get: $lacking"
        # One unreachable source fails the update, though the others may have all we need.
        apt_get update || true
        apt_get install --yes --no-install-recommends $(names_in_this_release $lacking) && return
    fi
    say "system packages are lacking. As root, run: apt-get update && apt-get install $lacking"
    return 1
}

need_app_packages() { need_packages "${SOUND_PACKAGES[@]}" "${QT_PACKAGES[@]}"; }

need_test_packages() {
    need_packages "${SOUND_PACKAGES[@]}" "${QT_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
}

need_uv() {
    local folder=$root/.tools/uv
    export PATH=$PATH:$folder/bin
    have uv && return

    say "installing uv from PyPI into $folder"
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv ca-certificates
    python3 -m venv --clear "$folder" >&2 &&
        "$folder/bin/python" -m pip install --quiet --disable-pip-version-check uv >&2 && return
    say "could not install uv. Install it as https://docs.astral.sh/uv/ describes, and try again."
    return 1
}

# Arguments go to `uv sync`. It removes nothing, so running the app keeps the test tools.
need_python_packages() {
    unset VIRTUAL_ENV # uv warns about any active environment but the checkout's
    local sync=(uv sync --project "$root" --locked --inexact "$@")
    "${sync[@]}" --check &>/dev/null && return

    say "installing the Python packages in uv.lock"
    # A new environment takes the system's Python if that is new enough. It is built with
    # optimisations that one from pyenv lacks, and so runs about a quarter faster.
    PATH=$(dirname "$(command -v uv)"):/usr/bin:$PATH "${sync[@]}" >&2
    # uv compiles what it installs, but only links to the checkout.
    uv run --project "$root" --no-sync python -m compileall -q "$root/tuner" >&2 || true
}
