# maskshap verify mdav -- Rscript sdcmicro.R
suppressMessages(library(sdcMicro))

mdav <- function(data, k) {
  as.matrix(microaggregation(as.data.frame(data), method = "mdav", aggr = k)$mx)
}

# The rest suits any R function that takes the inputs by name.
for (line in readLines(file("stdin"))) {
  request <- jsonlite::fromJSON(line)
  answer <- tryCatch(
    list(output = do.call(mdav, request$inputs)),
    error = function(e) list(error = conditionMessage(e))
  )
  # Without digits = NA, jsonlite rounds to 4 digits. NaN becomes the string "NaN".
  writeLines(jsonlite::toJSON(c(id = request$id, answer), auto_unbox = TRUE, digits = NA, na = "string"))
}
