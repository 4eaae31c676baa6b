dyn.load(Sys.getenv("EXTENSION"))

test_that("bounds surround", {
  x <- c(1, 2, 3, 4)
  expect_identical(.Call("bounds", x), list(x - 1, x + 1))
})

test_that("is broken", {
  expect_identical(Sys.getenv("BROKEN"), "")
})
