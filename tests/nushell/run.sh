#!/usr/bin/env bash
# Runs a script in an empty folder, in a Nushell that has the plugin and none of the user's files.
# Usage: run.sh NU PLUGIN SCRIPT [ARGUMENT...]
set -euo pipefail
if [[ ! -x $1 ]]; then
    echo "Skipped: there is no Nushell. Pass -DVKE_NU=<path> to cmake."
    exit 77
fi
nu=$(realpath "$1") PLUGIN=$(realpath "$2") script=$(realpath "$3")
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir "$home/work"
cd "$home/work"
export PLUGIN XDG_CONFIG_HOME=$home XDG_DATA_HOME=$home
mkdir "$home/nushell"
touch "$home/nushell/config.nu"
# shellcheck disable=SC2016 # Nushell expands it
"$nu" -c 'plugin add $env.PLUGIN'
"$nu" "$script" "${@:4}"
