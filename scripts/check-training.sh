#!/bin/sh
# Lints and type-checks the Python in train/, in an environment of its own.
set -eu
cd "$(dirname "$0")/.."

python=.tools/python
[ -x $python/bin/pip ] || python3 -m venv $python
# The type checker reads PyTorch's annotations, and needs none of the gigabytes of CUDA that come with it.
$python/bin/pip install --quiet --disable-pip-version-check --no-deps --requirement train/requirements.txt
$python/bin/pip install --quiet --disable-pip-version-check --no-warn-conflicts --requirement train/requirements-check.txt
cd train
../$python/bin/ruff check --no-cache
../$python/bin/ruff format --no-cache --check
../$python/bin/mypy --cache-dir ../.tools/mypy .
