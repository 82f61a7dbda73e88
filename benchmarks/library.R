# CPU seconds of one MASS leave-one-out, for the data that library.py wrote.
# Usage: Rscript library.R FILE ROWS VARIABLES RULE
arguments <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(arguments[2])
variables <- as.integer(arguments[3])
data <- matrix(readBin(arguments[1], "double", rows * (variables + 1)), rows, byrow = TRUE)
x <- data[, -1]
group <- factor(data[, 1])
rule <- if (arguments[4] == "qdf") MASS::qda else MASS::lda

seconds <- function(calls) {
  used <- system.time(for (call in seq_len(calls)) rule(x, group, CV = TRUE))
  (used[["user.self"]] + used[["sys.self"]]) / calls
}

# R's clock counts milliseconds, so quick calls are timed in batches.
first <- seconds(1)
calls <- ceiling(0.1 / max(first, 0.001))
cat(if (first > 1) first else min(replicate(3, seconds(calls))))
