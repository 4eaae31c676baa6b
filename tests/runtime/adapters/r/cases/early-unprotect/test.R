dyn.load(commandArgs(TRUE)[1])
answer <- .Call("named_answer")
if (!identical(unname(answer), 42L) || !startsWith(names(answer), "a name")) stop("CORRUPT")
cat("ok\n")
