# Allocates until there is a file named "stop".
allocate <- function(depth) {
  if (depth > 0) allocate(depth - 1) else length(lapply(1:500, function(i) list(as.character(i))))
}

work <- function() {
  cat("ready ", Sys.getpid(), "\n", sep = "")
  flush(stdout())
  while (!file.exists("stop")) stopifnot(allocate(10) == 500)
}

work()
cat("ok\n")
