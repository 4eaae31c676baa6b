dyn.load(commandArgs(TRUE)[1])
if (!is.double(.Call("first_number", rep(7L, 100)))) stop("CORRUPT")
cat("ok\n")
