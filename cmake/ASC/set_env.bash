# shellcheck shell=bash
# Source this to put the operator package around it before all others.
ascrig_package="$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")/.." && pwd)"
export ASCEND_CUSTOM_OPP_PATH="$ascrig_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$ascrig_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset ascrig_package
