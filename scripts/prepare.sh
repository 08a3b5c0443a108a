#!/bin/sh
# npm runs this before it packs the package or installs it from git. It also runs it after installing a checkout's own
# dependencies, which needs no build: a checkout runs from source.
set -eu

case ${npm_command:-} in
  install | ci) [ "$(cd "$npm_config_local_prefix" && pwd -P)" != "$(pwd -P)" ] || [ "${npm_config_global:-}" = true ] || exit 0 ;;
esac

# The build installs what it lacks, which must go here whatever the outer command was told.
unset npm_config_global npm_config_location npm_config_dry_run
exec npm run --silent build >&2
