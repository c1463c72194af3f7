# Shared by the scripts: installs what is missing, and says so.

# need PACKAGE CHECK...: installs the system's PACKAGE unless the command CHECK succeeds.
need() {
    local package=$1 as_root=
    shift
    "$@" >/dev/null 2>&1 && return
    echo "Installing $package, which is missing." >&2
    [ "$(id -u)" = 0 ] || as_root=sudo
    if command -v apt-get >/dev/null; then
        [ -n "${has_updated:-}" ] || $as_root apt-get update -qq >&2
        has_updated=1
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$package" >/dev/null
    elif command -v brew >/dev/null; then
        brew install "$package" >&2
    elif command -v dnf >/dev/null; then
        $as_root dnf install -q -y "$package" >&2
    elif command -v pacman >/dev/null; then
        $as_root pacman -S --noconfirm "$package" >&2
    else
        echo "No known package manager was found: install $package yourself." >&2
        return 1
    fi
}

# Like `need`, for what only some tests use. They skip themselves without it, except in CI.
want() {
    need "$@" || [ -z "${CI:-}" ]
}

# The pinned agents and other npm packages of tests/rigs/package.json.
want_node_packages() {
    want nodejs node --version
    want npm npm --version
    cmp -s tests/rigs/package.json target/agents/installed.json && return
    echo "Installing the agents that the tests answer into target/agents." >&2
    mkdir -p target/agents
    cp tests/rigs/package.json target/agents/
    if npm install --prefix target/agents --no-audit --no-fund --loglevel error >&2; then
        cp tests/rigs/package.json target/agents/installed.json
    else
        [ -z "${CI:-}" ]
    fi
}
