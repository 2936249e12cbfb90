#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

# The image's Python is too old for symgd, and Ubuntu 22.04's python3.11 is a release candidate that lacks what symgd
# needs. So the old one only serves to fetch, from conda-forge, the version of Python that made this zip.
if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3 python3-pip ca-certificates
fi
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
python3 -m pip install --no-cache-dir --only-binary :all: --target "$tools" "py-rattler==0.15.0"
PYTHONPATH="$tools" python3 - "$(cat python-version)" "$PWD/environment" <<'PYTHON'
import asyncio, os, sys
import rattler

async def create(version, prefix):
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], [f"python {version}.*", "pip"], virtual_packages=system)
    await rattler.install(packages, prefix, show_progress=False)

asyncio.run(create(*sys.argv[1:]))
# Rattler's threads can crash an interpreter that is shutting down.
os._exit(0)
PYTHON
environment/bin/python -m pip install --no-cache-dir --root-user-action ignore -r requirements.txt

# A broken exercise should fail the build, not the first student.
cd exercise
PYTHONPATH=.. ../environment/bin/python -P -m symgd sheet main.py --student anyone --solutions >/dev/null
