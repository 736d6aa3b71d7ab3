# Rscript microaggr_gower.R FILE K: time sdcMicro's microaggregation of mixed data on the CSV in
# FILE, and overwrite it with the masked table. Prints the package's version and the processor time.
suppressMessages(library(sdcMicro))
arguments <- commandArgs(trailingOnly = TRUE)
path <- arguments[1]
k <- as.integer(arguments[2])
X <- read.csv(path, stringsAsFactors = TRUE)

# Its default draws a label at random. The commonest is what we take, and loses less.
mask <- function(X) microaggrGower(X, variables = names(X), dist_var = names(X), aggr = k, catFun = VIM::maxCat)
set.seed(0)
invisible(mask(X[1:100, ]))
seconds <- sum(system.time(masked <- mask(X))[1:2])
write.csv(masked, path, row.names = FALSE)
cat(format(packageVersion("sdcMicro")), seconds)
