#' Summaries of a frame's numbers
#'
#' These give R values, unless they say otherwise. `sd`, `var` and `cor` pass other objects on to the stats package.
#'
#' @param y A second frame; by default `x` again.
#' @param na.rm Whether to skip missing values.
#' @param finite Whether to skip infinite ones too.
#' @param axis 0 for a result per column, 1 per row.
#' @param return_frame Whether to give a frame; `axis = 1` always does.
#' @param use `"everything"`, `"complete.obs"` or `"all.obs"`, as in `stats::cor`.
#' @param method `"Pearson"` or `"Spearman"`.
#' @param probs Probabilities.
#' @param combine_method What to give for a quantile that falls between two values.
#' @param weights_column The name of a column of row weights, or a frame of them.
#' @param measure `"l1"`, `"l2"`, `"cosine"` or `"cosine_sq"`.
#' @param ... For `sum` and its kin, more frames or values. Otherwise passed on or not used.

#' `sum`, `prod`, `min`, `max`, `range`, `all` and `any`, over every cell.
Summary.H2OFrame <- function(..., na.rm = FALSE) {
  operator <- .Generic
  if (operator == "range") return(c(min(..., na.rm = na.rm), max(..., na.rm = na.rm)))
  skipping <- c(sum = "sumNA", prod = "prod.na", min = "minNA", max = "maxNA", all = "all", any = "any.na")
  convert <- if (operator %in% c("all", "any")) as.logical else identity
  parts <- lapply(list(...), function(x) {
    if (is.h2o(x)) value_op(if (na.rm) skipping[[operator]] else operator, x, convert = convert) else x
  })
  if (length(parts) == 1L) parts[[1L]] else do.call(operator, c(parts, na.rm = na.rm))
}
h2o.all <- function(x) all(x)
h2o.any <- function(x) any(x)
h2o.prod <- function(x) prod(x)
h2o.min <- function(x, na.rm = FALSE) min(x, na.rm = na.rm)
h2o.max <- function(x, na.rm = FALSE) max(x, na.rm = na.rm)
h2o.range <- function(x, na.rm = FALSE, finite = FALSE) {
  range(if (finite) h2o.ifelse(abs(x) < Inf, x, NA) else x, na.rm = na.rm || finite)
}

#' The sum of every cell, or a frame of sums.
h2o.sum <- function(x, na.rm = FALSE, axis = 0, return_frame = FALSE) {
  if (return_frame || axis == 1) frame_op("sumaxis", check_frame(x), na.rm, axis) else sum(x, na.rm = na.rm)
}

#' A figure for each column.
h2o.mean <- function(x, na.rm = FALSE, axis = 0, return_frame = FALSE, ...) {
  means <- rapids("mean", check_frame(x), na.rm, axis)
  if (return_frame || axis == 1 || is_traced(x)) run_frame(means) else fetch_row(means)
}
mean.H2OFrame <- h2o.mean
h2o.median <- function(x, na.rm = TRUE) value_op("median", check_frame(x), na.rm)
median.H2OFrame <- function(x, na.rm = FALSE, ...) h2o.median(x, na.rm)
h2o.sd <- function(x, na.rm = FALSE) value_op("sd", check_frame(x), na.rm)
sd <- function(x, na.rm = FALSE) if (is.h2o(x)) h2o.sd(x, na.rm) else stats::sd(x, na.rm)
h2o.skewness <- function(x, ..., na.rm = TRUE) value_op("skewness", check_frame(x), na.rm)
skewness.H2OFrame <- h2o.skewness
h2o.kurtosis <- function(x, ..., na.rm = TRUE) value_op("kurtosis", check_frame(x), na.rm)
kurtosis.H2OFrame <- h2o.kurtosis

#' A frame of the positions of the extremes.
h2o.which_max <- function(x, na.rm = TRUE, axis = 0) frame_op("+", rapids("which.max", check_frame(x), na.rm, axis), 1)
which.max.H2OFrame <- h2o.which_max
h2o.which_min <- function(x, na.rm = TRUE, axis = 0) frame_op("+", rapids("which.min", check_frame(x), na.rm, axis), 1)
which.min.H2OFrame <- h2o.which_min

#' Covariance and correlation: a number for two columns, and a data frame for more.
h2o.var <- function(x, y = NULL, na.rm = FALSE, use) {
  if (missing(use)) use <- if (na.rm) "complete.obs" else "everything"
  pairwise("var", check_frame(x), y %||% x, use, is.null(y))
}
var <- function(x, y = NULL, na.rm = FALSE, use) {
  if (is.h2o(x)) h2o.var(x, y, na.rm, use) else stats::var(x, y, na.rm, use)
}
h2o.cor <- function(x, y = NULL, na.rm = FALSE, use, method = "Pearson") {
  if (missing(use)) use <- if (na.rm) "complete.obs" else "everything"
  pairwise("cor", check_frame(x), y %||% x, use, check_choice(method, c("Pearson", "Spearman")))
}
cor <- function(x, ...) if (is.h2o(x)) h2o.cor(x, ...) else stats::cor(x, ...)

pairwise <- function(op, x, y, use, setting) {
  single <- is_traced(x) || nrow(x) == 1L || length(x) * length(check_frame(y)) == 1L
  if (single) value_op(op, x, y, use, setting) else fetch_rows(frame_op(op, x, y, use, setting))
}

#' Quantiles: a named vector for one column, and a matrix with a row per column for more.
h2o.quantile <- function(x, probs = c(0.001, 0.01, 0.1, 0.25, 0.333, 0.5, 0.667, 0.75, 0.9, 0.99, 0.999),
                         combine_method = c("interpolate", "average", "avg", "low", "high"),
                         weights_column = NULL, ...) {
  if (!base::is.numeric(probs) || !isTRUE(all(probs >= 0 & probs <= 1))) abort("`probs` must lie between 0 and 1.")
  method <- sub("avg", "average", check_choice(combine_method, c("interpolate", "average", "avg", "low", "high")))
  if (is.h2o(weights_column)) {
    x <- h2o.cbind(x, weights_column)
    weights_column <- names(x)[length(x)]
  }
  columns <- fetch_rows(frame_op("quantile", check_frame(x), I(probs), method, weights_column %||% "_"))[-1L]
  quantiles <- do.call(rbind, columns)
  dimnames(quantiles) <- list(names(columns), paste0(100 * probs, "%"))
  if (length(columns) == 1L) stats::setNames(quantiles[1L, ], base::colnames(quantiles)) else quantiles
}
quantile.H2OFrame <- h2o.quantile

#' A frame of the distances from each row of `x` to each row of `y`.
h2o.distance <- function(x, y, measure) {
  frame_op("distance", check_frame(x), check_frame(y), if (missing(measure)) "l2" else measure)
}
