# Reaches the probe through each kind of call. It is loaded with its source references; the argument
# says whether its functions are compiled.
dyn.load("./probe.so")

# A call's srcref tells the line of the function that made it. That of `outer` is kept by the
# context of .Call, which sys.calls hides.
print_traceback <- function() {
    calls <- rev(sys.calls())
    for (i in seq_along(calls)[-1]) {
        name <- deparse(calls[[i]][[1]])
        srcref <- if (name == "outer") attr(body(outer), "srcref")[[2]] else attr(calls[[i - 1]], "srcref")
        cat(name, attr(srcref, "srcfile")$filename, paste0(srcref[1], "\n"))
    }
    flush(stdout())
}

inner <- function() {
    print_traceback(); .Call("halt")
}
box <- list(open = function() {
    Sys.time()
    inner()
})
größe <- function() {
    box$open()
}
outer <- function() {
    .Call("call_back", quote(größe()), environment())
}

invisible(compiler::enableJIT(0))
if (commandArgs(TRUE) == "compiled") {
    for (name in c("inner", "größe", "outer")) assign(name, compiler::cmpfun(get(name)))
    box$open <- compiler::cmpfun(box$open)
}
