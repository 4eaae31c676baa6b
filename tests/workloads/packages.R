# data.table and jsonlite at work. Arguments choose between them. Prints what they compute.
set.seed(1)
rows <- data.frame(id = 1:2000, group = sample(letters, 2000, TRUE), x = round(rnorm(2000), 3),
                   day = as.Date("2020-01-01") + 1:2000 %% 90)

use_data.table <- function() {
    table <- as.data.table(rows)
    table[, c("rank", "previous") := list(frank(x), shift(x)), by = group]
    means <- table[x > -1, list(mean = mean(x), days = uniqueN(day)), keyby = group]
    joined <- means[table, on = "group"][order(-mean, id)]
    wide <- dcast(joined, group ~ month(day), value.var = "x", fun.aggregate = sum)
    long <- melt(wide, id.vars = "group")
    file <- tempfile()
    fwrite(rbindlist(list(joined, long), fill = TRUE), file)
    copy <- fread(file)
    unlink(file)
    c(dim(unique(copy, by = "group")), sum(frollmean(table$x, 5), na.rm = TRUE),
      sum(fifelse(copy$group %chin% c("a", "b"), 1, 0)))
}

use_jsonlite <- function() {
    nested <- list(rows = rows[1:300, ], matrix = diag(4), raw = as.raw(1:50), text = "n\u00e4me\n")
    text <- toJSON(nested, pretty = TRUE)
    copy <- fromJSON(minify(text))
    stopifnot(validate(text), identical(copy$rows$id, 1:300),
              identical(unserializeJSON(serializeJSON(nested))$raw, nested$raw))
    c(nchar(prettify(text)), length(parse_json(text)$rows), nchar(base64_enc(text)))
}

packages <- commandArgs(TRUE)
for (name in if (length(packages)) packages else c("data.table", "jsonlite")) {
    library(name, character.only = TRUE)
    for (i in 1:5) result <- match.fun(paste0("use_", name))()
    cat(name, result, "\n")
}
