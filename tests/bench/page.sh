#!/usr/bin/env bash
# How long the HTML report of 100,000 sites takes to open in headless Chromium.
# shellcheck source=../check.sh
source "$SOURCE/tests/check.sh"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" && node "$SOURCE/tests/bench/page.mjs"
