#!/bin/sh
# Installs the operator package "@name@", which follows this script as a tar archive.
set -eu
name='@name@'

fail() {
    echo "$0: $1" >&2
    exit 2
}

root=
for argument; do
    case $argument in
        --install-path=/*) root=${argument#*=} ;;
        --install-path*) fail "write --install-path=FOLDER, with an absolute path" ;;
        --quiet | --force | --install) ;;
        *) fail "the only option is --install-path=FOLDER" ;;
    esac
done
root=${root:-${ASCEND_CUSTOM_OPP_PATH:-}}
root=${root%%:*}
root=${root:-${ASCEND_OPP_PATH:-}}
root=${root%/}
# shellcheck disable=SC2016
[ -n "$root" ] || fail 'give --install-path=FOLDER, or first run: eval "$(ascrig env)"'

if [ "$(basename "$(dirname "$root")")" = vendors ]; then
    echo "warning: $root is a package itself. The vendor's installer would nest the new copy in it, and the old one" \
        "would keep loading: there, give --install-path. This one installs beside it, or in its place." >&2
    root=$(dirname "$(dirname "$root")")
fi

# The old copy goes only once the new one is whole.
vendors=$root/vendors
mkdir -p "$vendors" || fail "cannot write to $root: give --install-path=FOLDER"
fresh=$(mktemp -d "$vendors/.$name.XXXXXX") || fail "cannot write to $vendors: give --install-path=FOLDER"
trap 'rm -rf "$fresh"' EXIT
mkdir "$fresh/new"
start=$(awk '/^exit 0$/ { print NR + 1; exit }' "$0")
tail -n "+$start" "$0" | tar xzf - -C "$fresh/new" || fail "the archive is damaged"
[ ! -e "$vendors/$name" ] || mv "$vendors/$name" "$fresh/old"
mv "$fresh/new" "$vendors/$name"

others=$(sed -n 's/^load_priority=//p' "$vendors/config.ini" 2>/dev/null | tr -d '\r' | tr ',' '\n' |
    grep -vxF -e "$name" -e '' | sed 's/^/,/' | tr -d '\n')
echo "load_priority=$name$others" >"$fresh/config.ini"
mv "$fresh/config.ini" "$vendors/config.ini"

[ "$root" = "${ASCEND_OPP_PATH:-}" ] ||
    echo "To use it: source '$(printf %s "$vendors/$name" | sed "s/'/'\\\\''/g")/bin/set_env.bash'"
echo SUCCESS
exit 0
