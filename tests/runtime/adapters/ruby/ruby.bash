# shellcheck shell=bash
# Builds against the Ruby under test, which is $RUBY or else Debian's.

# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"

RUBY=${RUBY:-/usr/bin/ruby}
HERE=$SOURCE/tests/runtime/adapters/ruby
mapfile -t RUBY_CFLAGS < <("$RUBY" --disable-gems -rrbconfig -e \
    'puts RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { |d| "-I#{d}" }')

build_case() {
    cc -O2 -g -fPIC -shared "${RUBY_CFLAGS[@]}" "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=("$RUBY" --disable-gems -I"$2" "$1/test.rb")
}
