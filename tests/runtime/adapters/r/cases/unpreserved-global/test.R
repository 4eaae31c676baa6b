dyn.load(commandArgs(TRUE)[1])
weigh <- function() {
  .Call("set_weights", c(1, 2, 3) / 4)
  vapply(1:3, function(i) .Call("weight", i), 0)
}
found <- weigh()
if (!identical(found, c(0.25, 0.5, 0.75))) stop("CORRUPT")
cat("ok\n")
