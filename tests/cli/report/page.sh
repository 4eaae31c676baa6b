#!/usr/bin/env bash
# The HTML report, in headless Chromium. The tests are in page_test.mjs, and share one browser.
# shellcheck source=../../check.sh
source "$SOURCE/tests/check.sh"

if ! command -v chromium >/dev/null; then
    echo "skipped page_test: chromium is not installed${EMULATOR:+, as it is too large and slow to emulate}"
    exit $SKIPPED
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" && node "$SOURCE/tests/cli/report/page_test.mjs" "$@"
