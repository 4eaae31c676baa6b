# shellcheck shell=bash
# The OCaml adapter, on Debian's ocamlopt or on the one that TEST_OCAMLOPT names.
# shellcheck source=../gc_cases.bash
source "$SOURCE/tests/runtime/adapters/gc_cases.bash"
# shellcheck source=../managed_frames.bash
source "$SOURCE/tests/runtime/adapters/managed_frames.bash"

readonly HERE=$SOURCE/tests/runtime/adapters/ocaml OCAMLOPT=${TEST_OCAMLOPT:-ocamlopt}
[[ ! -v TEST_OCAMLOPT ]] || PATH=$PATH:${OCAMLOPT%/*}
readonly COMPILE=(cc -O2 -g -fPIC -c "-I$("$OCAMLOPT" -where)")

build_case() {
    cp "$1/test.ml" .
    "${COMPILE[@]}" "${@:3}" "$1/ext.c"
    "$OCAMLOPT" -g test.ml ext.o -o "$2/main"
}

case_command() {
    command=("$2/main")
}

# build_with_probe ARGUMENT...
build_with_probe() {
    cp "$HERE"/*.ml .
    "${COMPILE[@]}" "$HERE/probe.c"
    "$OCAMLOPT" "$@" probe.o -o main
}

test_site_and_dump_have_the_frames_of_the_backtrace_in_call_order() {
    local order=(probe_stop probe Frames.inlined Frames.Inner.innermost call_back Frames)
    build_with_probe -g frames.ml
    expect_site_equals_traceback ./main
    expect_call_order sites.json "$PROBED_SITE" "${order[@]}"
    expect_dump_equals_traceback ./main
    expect_call_order dump.json "$PROBED_THREAD" "${order[@]}"
    expect_json dump.json 'all(.frames[]; .function // "" | test("^caml[A-Z]") | not)'
}

test_caller_of_a_noalloc_stub_is_named_by_its_symbol() {
    cat >quick.ml <<'END'
external probe : unit -> unit = "probe" [@@noalloc]
let[@inline never] two__words () = probe (); print_newline ()
let () = two__words ()
END
    build_with_probe -g quick.ml
    expect_exit 0 stackshake sites -o sites.json -- ./main
    expect_call_order sites.json "$PROBED_SITE" probe Quick.two__words Quick
}

test_no_false_alarm_on_threads_exceptions_and_every_kind_of_call() {
    build_with_probe -g -I +unix -I +threads unix.cmxa threads.cmxa correct.ml
    expect_no_false_alarm ./main
    expect_json results.json '.extensions[0] | (.stressed | index("shout")) and
        (.unreached | any(endswith("unix_mkdir")))'
    expect_exit 0 stackshake gc --all -- ./main
}

test_no_false_alarm_on_domains_and_effects() {
    [[ $("$OCAMLOPT" -version) != 4.* ]] || skip "OCaml 4 has no domains"
    cat >fibers.ml <<'END'
let on_fiber () = Effect.Deep.try_with Correct.work 7 { effc = (fun _ -> None) }
let () = List.iter Domain.join (List.init 2 (fun _ -> Domain.spawn on_fiber))
END
    build_with_probe -g -I +unix -I +threads unix.cmxa threads.cmxa correct.ml fibers.ml
    expect_no_false_alarm ./main
}

test_never_collects_in_a_noalloc_stub() {
    cat >napping.ml <<'END'
external nap : unit -> unit = "nap" [@@noalloc]
let () = nap ()
END
    build_with_probe -g napping.ml
    expect_exit 2 stackshake gc -- ./main
    expect_match err '1 site not reached, skipped or unable to collect'
    expect_match err ' 0 forced collections'
}

test_finds_a_bug_in_a_stripped_program() {
    prepare_case "$HERE/cases/moved-argument"
    strip built/main
    expect_exit 1 stackshake gc -o results.json -- built/main
    expect_blamed results.json without_first
    expect_json results.json 'any(.frames[]; .function == "Test" and .line == 4)'
}

test_finds_a_bug_in_a_program_that_exports_nothing() {
    cp "$HERE/cases/unrooted-field/test.ml" .
    "${COMPILE[@]}" "$HERE/cases/unrooted-field/ext.c"
    "$OCAMLOPT" -g test.ml ext.o -cclib -Wl,--no-export-dynamic -o main
    expect_exit 1 stackshake gc -o results.json -- ./main
    expect_lost results.json '{"stack": "range"}'
}

test_finds_a_bug_in_a_shared_library_of_stubs() {
    cp "$HERE/cases/unrooted-field/test.ml" .
    "${COMPILE[@]}" "$HERE/cases/unrooted-field/ext.c"
    cc -shared ext.o -o libext.so
    "$OCAMLOPT" -g test.ml -cclib "$PWD/libext.so" -o main
    expect_exit 1 stackshake gc -o results.json -- ./main
    expect_blamed results.json range
}

test_two_stubs_that_lose_values_from_one_line_are_two_findings() {
    cat >test.ml <<'END'
external first : string -> string = "without_first"
external again : string -> string = "again_without_first"
let[@inline never] word () = String.make 5 'a'
let () = assert (first (word ()) = "aaaa")
let () = assert (first (word ()) = "aaaa")
let () = assert (again (word ()) = "aaaa")
END
    "${COMPILE[@]}" "$HERE/cases/moved-argument/ext.c"
    "${COMPILE[@]}" "$HERE/cases/moved-argument/ext.c" -Dwithout_first=again_without_first -o again.o
    "$OCAMLOPT" -g test.ml ext.o again.o -o main
    expect_exit 1 stackshake gc --keep-going -o results.json -- ./main
    expect_json results.json '.findings | length == 2 and all(.lost.type == "string")'
    expect_match err 'after a collection in without_first$'
    expect_match err 'after a collection in again_without_first$'
}

test_bytecode_is_declined_by_name() {
    echo 'print_int 1' >one.ml
    expect_exit 2 stackshake gc -- "${OCAMLOPT%opt}run" "$(command -v "${OCAMLOPT%opt}")" one.ml
    expect_match err 'OCaml bytecode is not supported'
}

case_tests ocaml
run_tests "$@"
