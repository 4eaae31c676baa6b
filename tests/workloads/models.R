# A second of model fitting and text handling, with the packages that come with R. Prints a sum.
set.seed(1)
total <- 0
for (i in 1:12) {
    d <- data.frame(x = rnorm(400), g = sample(letters[1:6], 400, TRUE))
    d$y <- d$x * 2 + rnorm(400)
    total <- total + sum(coef(lm(y ~ x + g, d))) + sum(coef(glm((y > 0) ~ x, binomial, d)))
    total <- total + sum(aggregate(y ~ g, d, mean)$y) + nrow(merge(d[1:50, ], d[1:50, ], by = "g"))
    total <- total + nrow(read.csv(text = capture.output(write.csv(d))))
    total <- total + sum(nchar(gsub("[a-c]", "zz", deparse(lm))))
}
cat(total, "\n")
