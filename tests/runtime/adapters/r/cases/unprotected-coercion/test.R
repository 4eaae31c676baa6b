dyn.load(commandArgs(TRUE)[1])
if (.Call("total", c(1, 2, 3, 4, 5)) != 15) stop("CORRUPT")
if (.Call("total", c(1L, 2L, 3L, 4L, 6L)) != 16) stop("CORRUPT")
cat("ok\n")
