dyn.load(commandArgs(TRUE)[1])
look_up <- function(indexes) {
  view <- .Call("view", seq_len(100) / 2)
  vapply(indexes, function(i) .Call("view_at", view, i), 0)
}
found <- look_up(c(40, 60))
if (!identical(found, c(20, 30))) stop("CORRUPT")
cat("ok\n")
