# shellcheck shell=bash
# The build's check of the layout refuses each thing that it is there to refuse.
# shellcheck source=check.sh
source "$SOURCE/tests/check.sh"

# expect_refusal REGEX: after the test has changed a copy of the product.
expect_refusal() {
    expect_exit 1 sh "$SOURCE/cmake/check_layout.sh" .
    expect_match err "$1"
}

copy_product() {
    cp -r "$SOURCE"/{agent,cli,examples,runtime,unwind} .
    mkdir tests
    expect_exit 0 sh "$SOURCE/cmake/check_layout.sh" .
}

test_seventeenth_source_file() {
    copy_product
    mkdir cli/heap
    touch cli/heap/{1..16}.c
    expect_exit 0 sh "$SOURCE/cmake/check_layout.sh" .
    touch cli/heap/17.c
    expect_refusal 'cli/heap/ has 17 '
}

test_folders_that_include_each_other() {
    copy_product
    echo '#include "agent/dump/dump.h"' >agent/sites/new.c
    expect_refusal 'agent/sites'
}

test_loop_through_a_header_of_the_processor() {
    copy_product
    echo '#include "unwind/walk/walk.h"' >>unwind/base/x86_64/processor.h
    expect_refusal 'unwind/base'
}

test_include_of_a_higher_layer_that_makes_no_loop() {
    copy_product
    mkdir unwind/new
    echo '#include "cli/base/flags.h"' >unwind/new/new.c
    expect_refusal 'cli/'
}

test_include_by_a_relative_path() {
    copy_product
    echo '#include "../dump/dump.h"' >agent/sites/new.c
    expect_refusal 'agent/sites/new.c'
}

test_file_for_one_processor_only() {
    copy_product
    touch unwind/base/aarch64/new.h
    expect_refusal 'unwind/base/x86_64/new.h'
}

test_choice_of_processor_in_shared_code() {
    copy_product
    echo '#ifdef __aarch64__' >agent/sites/new.c
    expect_refusal 'agent/sites/new.c'
}

run_tests "$@"
