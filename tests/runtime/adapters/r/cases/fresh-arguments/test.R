dyn.load(commandArgs(TRUE)[1])
if (!identical(.Call("sequence", 6), 2:6)) stop("CORRUPT")
cat("ok\n")
