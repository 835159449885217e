#!/bin/sh
# Install whichever of the named programs and libraries are missing.
set -eu

sudo=$([ "$(id -u)" = 0 ] || echo sudo)

has() { command -v "$1" >/dev/null 2>&1; }

apt_install() {
    if ! has apt-get; then
        echo "Install $1 with your system's package manager, then run this again." >&2
        exit 1
    fi
    echo "Installing $1 with apt-get"
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ca-certificates >/dev/null
}

# Debian starts what it installs, now and at every boot. The tests start servers of their own.
install_stopped() {
    apt_install "$1"
    $sudo service "$1" stop >/dev/null
    $sudo update-rc.d "$1" disable >/dev/null 2>&1
}

install_chromium() {
    if [ "$(uname)" = Linux ] && ! grep -qi '^ID.*ubuntu' /etc/os-release; then
        apt_install chromium fonts-dejavu-core
    elif [ ! -e .venv/chromium-installed ]; then
        # Ubuntu's own Chromium is a snap, which tests cannot drive, and macOS has no package manager.
        echo "Installing Playwright's build of Chromium"
        .venv/bin/playwright install --with-deps chromium
        touch .venv/chromium-installed
    fi
}

for part; do
    case $part in
    venv) "$PYTHON" -c 'import ensurepip' 2>/dev/null ||
        apt_install "$("$PYTHON" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')" ;;
    bubblewrap) [ "$(uname)" != Linux ] || bwrap --help 2>&1 | grep -q -e --bind-fd || apt_install bubblewrap ;;
    chromium) [ -n "${CHROMIUM:-}" ] || has chromium || has google-chrome || install_chromium ;;
    postgresql) has initdb || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || install_stopped postgresql ;;
    redis-server) has redis-server || install_stopped redis-server ;;
    nginx) has nginx || [ -x /usr/sbin/nginx ] || install_stopped nginx ;;
    iproute2) has ip || [ -x /usr/sbin/ip ] || apt_install iproute2 ;;
    systemd) has systemd-analyze || apt_install systemd ;;
    # Podman only recommends its network helper, and does not start without one.
    podman) has podman || apt_install podman netavark ;;
    # Playwright's driver links against libatomic1, and the local model's server against libgomp1.
    lib*) ! has dpkg || dpkg -s "$part" >/dev/null 2>&1 || apt_install "$part" ;;
    *) has "$part" || apt_install "$part" ;;
    esac
done
