# CPU seconds for one replicate of the given cells, by a loop over MASS::qda(CV = TRUE).
# Prints the whole loop's time, then that of the qda() calls alone.
# Usage: Rscript engine.R CELLS.csv
cells <- read.csv(commandArgs(trailingOnly = TRUE)[1], colClasses = c(sizes = "character"))

draw <- function(cell) {
  sizes <- as.integer(strsplit(cell$sizes, " ")[[1]])
  groups <- lapply(seq_along(sizes), function(i) {
    covariance <- matrix(cell$covariance, cell$p, cell$p)
    diag(covariance) <- i
    x <- matrix(rnorm(sizes[i] * cell$p), ncol = cell$p) %*% chol(covariance)
    x[, cell$p] <- x[, cell$p] + (i - 1) * cell$delta
    x
  })
  list(x = do.call(rbind, groups), group = factor(rep(seq_along(sizes), sizes)))
}

classify <- function(data) MASS::qda(data$x, data$group, CV = TRUE)$class

seconds <- function(replicate) {
  replicate()
  count <- 0
  start <- proc.time()
  while ((used <- sum((proc.time() - start)[1:2])) < 1.5) {
    replicate()
    count <- count + 1
  }
  used / count
}

designs <- lapply(seq_len(nrow(cells)), function(i) as.list(cells[i, ]))
loop <- seconds(function() for (cell in designs) {
  data <- draw(cell)
  table(data$group, classify(data))
})
samples <- lapply(designs, draw)
cat(loop, seconds(function() for (data in samples) classify(data)))
