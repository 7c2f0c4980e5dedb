# shellcheck shell=bash
# For scripts that source the vendor's file of this name. It does what `eval "$(ascrig env)"` does.
eval "$("$(dirname "${BASH_SOURCE[0]:-$0}")/bin/ascrig" env)"
