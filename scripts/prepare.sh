#!/bin/sh
# npm runs this before it packs the package or installs it from git. It also runs it after installing a checkout's own
# dependencies, which needs no build: a checkout runs from source.
set -eu

is_global=${npm_config_global:-false}

# To build a clone, npm starts a second npm. That inherits --global, and the two overwrite each other's files.
if [ "$is_global" = true ] && [ -n "${_PACOTE_NO_PREPARE_:-}" ]; then
  echo 'npm cannot build a git URL with --global. Run "npm pack URL", and install the file that it writes.' >&2
  exit 1
fi

case $is_global-${npm_command:-} in
  false-install | false-ci) [ "$(cd "$npm_config_local_prefix" && pwd -P)" != "$(pwd -P)" ] || exit 0 ;;
esac

# The build installs what it lacks, which must go here whatever the outer command was told.
unset npm_config_global npm_config_location npm_config_dry_run
exec npm run --silent build >&2
