# shellcheck shell=bash
# The R adapter, on Debian's R or on the Rscript that TEST_RSCRIPT names.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/r WORKLOADS=$SOURCE/tests/workloads
readonly RSCRIPT=${TEST_RSCRIPT:-/usr/bin/Rscript}
readonly BARE_R=("$RSCRIPT" --vanilla --default-packages=NULL)
read -r home headers < <("${BARE_R[@]}" -e 'cat(R.home(), R.home("include"), "\n")')
readonly COMPILE=("${CC:-cc}" -O2 -g "-I$headers")
export LC_ALL=C.UTF-8

build_case() {
    "${COMPILE[@]}" -fPIC -shared "${@:3}" "$1/ext.c" -o "$2/ext.so"
}

case_command() {
    command=("${BARE_R[@]}" "$1/test.R" "$2/ext.so")
}

build_probe() {
    "${COMPILE[@]}" -fPIC -shared "$HERE/probe.c" -o probe.so
}

test_no_false_alarm_on_the_base_packages() {
    expect_no_false_alarm "$RSCRIPT" "$WORKLOADS/models.R"
}

# PACKAGES names the packages of workloads/packages.R to try. They take a minute.
test_no_false_alarm_on_packages() {
    local packages
    [[ -v PACKAGES ]] || skip "PACKAGES is not set"
    read -ra packages <<<"$PACKAGES"
    expect_no_false_alarm "$RSCRIPT" "$WORKLOADS/packages.R" "${packages[@]}"
}

test_no_false_alarm_with_errors_fork_and_gctorture() {
    build_probe
    expect_no_false_alarm "${BARE_R[@]}" -e 'dyn.load("./probe.so"); invisible(compiler::enableJIT(0))
        attempt <- function(i) tryCatch(.Call("call_back", quote(stop("no ", i)), environment()),
                                        error = conditionMessage)
        print(unlist(parallel::mclapply(1:4, attempt, mc.cores = 2)))
        invisible(gctorture2(200)); print(attempt(5)); print(gctorture2(0))'
}

test_finalizers_never_run_inside_an_allocation() {
    build_probe
    expect_exit 0 stackshake gc -- "${BARE_R[@]}" -e 'dyn.load("./probe.so"); finalized <- 0
        count <- function(e) finalized <<- finalized + 1
        changed <- .Call("changes_while_allocating", quote(reg.finalizer(new.env(), count)))
        invisible(gc()); cat(changed, finalized)'
    expect_equal "$(<out)" 'FALSE 1'
}

test_finds_bug_in_an_installed_package() {
    [[ ! -v TEST_RSCRIPT ]] || skip "this uses Debian's compiler settings"
    mkdir -p library lose/{R,src}
    printf '%s\n' 'Package: lose' 'Version: 1.0' >lose/DESCRIPTION
    printf '%s\n' 'useDynLib(lose, .registration = TRUE)' 'export(remember, recall)' >lose/NAMESPACE
    printf '%s\n' 'remember <- function(x) .Call(set_weights, x + 0)' \
        'recall <- function() .Call(weight, 1)' >lose/R/lose.R
    cat "$HERE/cases/unpreserved-global/ext.c" - >lose/src/lose.c <<<'void R_init_lose(DllInfo *dll) {
        static const R_CallMethodDef routines[] = {
            {"set_weights", (DL_FUNC)set_weights, 1}, {"weight", (DL_FUNC)weight, 1}, {0}};
        R_registerRoutines(dll, 0, routines, 0, 0); }'
    expect_exit 0 R CMD INSTALL --no-docs --no-test-load --no-byte-compile -l library lose
    expect_exit 1 stackshake gc -o results.json -- "${BARE_R[@]}" -e \
        'library(lose, lib.loc = "library"); remember(7); Sys.time(); stopifnot(recall() == 7)'
    expect_json results.json 'any(.frames[]; .function == "set_weights")'
}

test_finds_bug_in_a_program_that_embeds_r() {
    build_case "$HERE/cases/missing-protect" .
    [[ -f $home/lib/libR.so ]] || skip "this R has no shared library"
    "${COMPILE[@]}" "$HERE/host.c" "-L$home/lib" "-Wl,-rpath,$home/lib" -lR -o host
    R_HOME=$home R_DEFAULT_PACKAGES=NULL expect_exit 1 stackshake gc --module ext.so \
        -o results.json -- ./host "$HERE/cases/missing-protect/test.R" ./ext.so
    expect_blamed results.json bounds
}

readonly FRAMES=("${BARE_R[@]}" -e "source('$HERE/frames.R', keep.source = TRUE); x <- outer()")

test_site_has_the_frames_of_the_traceback_in_call_order() {
    local how
    build_probe
    for how in interpreted compiled; do
        expect_site_equals_traceback "${FRAMES[@]}" $how
        expect_call_order sites.json "$PROBED_SITE" probe_stop inner größe call_back outer
    done
}

test_dump_has_the_frames_of_the_traceback_in_call_order() {
    build_probe
    expect_dump_equals_traceback "${FRAMES[@]}" interpreted
    expect_call_order dump.json "$PROBED_THREAD" probe_stop inner größe call_back outer
}

test_long_path_keeps_its_end() {
    expect_long_path_keeps_its_end '(function() { numeric(100) })()' \
        "${BARE_R[@]}" -e 'source(commandArgs(TRUE), keep.source = TRUE)'
}

test_newer_version_is_stressed_and_called_untested() {
    build_case "$HERE/cases/missing-protect" .
    local home
    home=$("$RSCRIPT" -e 'cat(R.home())')
    cp -rsL "$home" newer
    sed -i 's/^Version: .*/Version: 4.99.1/' newer/library/base/DESCRIPTION
    expect_exit 1 stackshake gc -- "$home/bin/R" CMD env "R_HOME=$PWD/newer" \
        R_DEFAULT_PACKAGES=NULL "$home/bin/exec/R" --no-echo --vanilla \
        "--file=$HERE/cases/missing-protect/test.R" --args ./ext.so
    expect_match err 'R version 4\.99\.1 is untested'
    expect_exit 1 stackshake gc -- "${BARE_R[@]}" "$HERE/cases/missing-protect/test.R" ./ext.so
    expect_no_match err untested
}

case_tests r
run_tests "$@"
