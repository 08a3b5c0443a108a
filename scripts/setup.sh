#!/bin/sh
# Gets whatever a checkout lacks, then runs a command with Node 24 and the npm packages' programs on the PATH.
# Usage: setup.sh [postgres] [redis] [peers] [chromium] [page] -- COMMAND [ARGUMENT...]
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
tools=$root/.tools
installed=$root/node_modules/.package-lock.json # npm writes this file last
page=$root/apps/web/dist/index.html
page_sources="apps/web/src apps/web/index.html apps/web/vite.config.ts packages/schema/src package-lock.json"
PATH=$tools/node/bin:$root/node_modules/.bin:$PATH

say() { printf 'muster: %s\n' "$*" >&2; }
exists() { command -v "$1" >/dev/null 2>&1; }

has() {
  [ ! -e "$tools/$1.unfinished" ] || return 1
  hash -r
  case $1 in
    node) node --version 2>/dev/null | grep -Eq '^v(2[4-9]|[3-9][0-9])\.' ;;
    packages) [ -e "$installed" ] && [ -z "$(find "$root/package-lock.json" -newer "$installed")" ] ;;
    peers) [ -d "$tools/peers" ] || ! exists apt-get ;;
    chromium) exists "${MUSTER_CHROMIUM:-chromium}" || ! exists apt-get ;;
    page) [ -e "$page" ] && [ -z "$(cd "$root" && find $page_sources -newer "$page")" ] ;;
    *) [ -x "$tools/$1.found" ] || find_server "$1" ;;
  esac
}

# A search that crashed is no reason to install anything.
find_server() {
  node "$root/scripts/find-server.ts" "$1" "$tools/$1.found" || { [ $? = 3 ] || exit 1; return 1; }
}

get() {
  case $1 in
    node) get_program node "Node 24" nodejs=24 "" node@24 "nvm install 24" ;;
    packages) get_packages ;;
    postgres) get_program postgres "Postgres 15 or later" postgresql=17 postgresql postgresql@17 ;;
    redis) get_program redis Redis redis-server redis-server redis ;;
    peers) get_peers ;;
    chromium) from_apt chromium Chromium "" chromium || say "Chromium could not be installed, so the browser tests cannot run" ;;
    page) build_page ;;
  esac
}

get_packages() {
  say "installing the npm packages"
  (cd "$root" && npm install --no-save --include=dev --no-audit --no-fund --loglevel=error)
  touch "$installed"
}

# The commands and the API work without it.
build_page() {
  say "building the page"
  vite build "$root/apps/web" --logLevel error || say "the page could not be built"
}

# The real servers that sources are tested against. Without them those tests are skipped, or fail if CI is set.
get_peers() {
  say "unpacking Debian's Dovecot and Alertmanager into $tools/peers"
  "$root/scripts/unpack-peers.sh" "$tools/peers" || say "they could not be fetched, so their tests cannot run"
}

# Arguments: our name, title, the names in conda-forge, apt (if it has one) and Homebrew, a line to suggest.
get_program() {
  for installer in from_conda from_apt from_brew; do
    if "$installer" "$@" && has "$1"; then return; fi
  done
  if exists apt-get; then line="sudo apt-get install $4"; else line="brew install $5"; fi
  say "$2 is missing and could not be installed. Run this, then try again: ${6:-$line}"
  exit 1
}

from_conda() {
  for conda in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
    exists "$conda" || continue
    say "installing $2 from conda-forge into $tools/$1"
    # Such a folder cannot be built elsewhere and moved, so a mark tells a half-made one from a whole one.
    touch "$tools/$1.unfinished" && rm -rf "${tools:?}/$1"
    "$conda" create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "$3" ||
      rm -rf "${tools:?}/$1"
    rm "$tools/$1.unfinished"
    [ ! -d "$tools/$1" ] || return 0
  done
  return 1
}

from_apt() {
  [ -n "$4" ] && exists apt-get || return 1
  sudo=
  if [ "$(id -u)" != 0 ]; then
    exists sudo || return 1
    if [ -t 2 ]; then sudo=sudo; else sudo="sudo -n"; fi
  fi
  say "installing $2 with ${sudo:+sudo }apt-get"
  $sudo apt-get update -qq && $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$4"
}

from_brew() {
  exists brew || return 1
  say "installing $2 with Homebrew"
  brew install --quiet "$5" && rm -rf "${tools:?}/$1" && ln -s "$(brew --prefix "$5")" "$tools/$1"
}

# The lock is a link that names its holder, so that one left by a killed run can be told from a live one.
lock() {
  mkdir -p "$tools"
  [ -w "$tools" ] || { say "cannot write to $tools. Run this once as the checkout's owner."; exit 1; }
  told=
  until ln -s $$ "$tools/lock" 2>/dev/null; do
    holder=$(readlink "$tools/lock") || continue
    if [ "$holder" != $$ ] && kill -0 "$holder" 2>/dev/null; then
      [ -n "$told" ] || say "waiting for process $holder, which holds $tools/lock"
      told=yes
      sleep 1
    elif [ "$(readlink "$tools/lock")" = "$holder" ]; then
      rm -f "$tools/lock"
    fi
  done
  trap 'rm -f "$tools/lock"' EXIT
  trap 'exit 1' HUP INT TERM
}

# Standard input and output belong to the command.
need() {
  has "$1" || (
    lock
    if [ -e "$tools/$1.unfinished" ]; then rm -rf "${tools:?}/$1" "$tools/$1.unfinished"; fi
    has "$1" || get "$1"
  )
} </dev/null >&2

need node
need packages
while [ "$1" != -- ]; do
  need "$1"
  shift
done
shift
hash -r
exec "$@"
