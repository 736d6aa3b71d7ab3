# Rscript sdcmicro.R FILE ROWS K: time MDAV on the row-major doubles in FILE, and overwrite them
# with the masked table. Prints the package's version and the best processor time.
suppressMessages(library(sdcMicro))
arguments <- commandArgs(trailingOnly = TRUE)
path <- arguments[1]
k <- as.integer(arguments[3])
cells <- readBin(path, "double", file.size(path) / 8)
X <- as.data.frame(matrix(cells, nrow = as.integer(arguments[2]), byrow = TRUE))

mask <- function(X) microaggregation(X, aggr = k, method = "mdav")$mx
invisible(mask(X[1:100, ]))
times <- c()
while (length(times) < 5 && sum(times) < 5) {
  times <- c(times, sum(system.time(masked <- mask(X))[1:2]))
}
writeBin(as.vector(t(as.matrix(masked))), path)
cat(format(packageVersion("sdcMicro")), min(times))
