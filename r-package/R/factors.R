#' Convert columns and work with factors
#'
#' `as.factor` and `as.numeric` pass other objects on to base R.
#'
#' @param i The column to describe; by default all.
#' @param levels,value New names for the levels, in their present order.
#' @param in.place Whether `x` changes too.
#' @param y The level to put first.
#' @param weights_column The name of a column of row weights.
#' @param top_n How many of the commonest levels to move; -1 for all.
#' @param breaks,labels,include.lowest,right,dig.lab As in `base::cut`; `breaks` are the edges. As in H2O, with
#'   `right = FALSE` the highest edge is always left out.
#' @param destination_frame A key for the result.
#' @param factors Names or positions of factor columns, or a list of such groups.
#' @param pairwise Whether to combine each pair, or all at once.
#' @param max_factors,min_occurrence Combinations beyond the commonest `max_factors`, or rarer than `min_occurrence`,
#'   become the level `other`.
#' @param ... Passed on to base R.

#' Converts every column. A factor whose levels are not numbers becomes its codes, from 0.
as.factor <- function(x) if (is.h2o(x)) convert("as.factor", x) else base::as.factor(x)
as.numeric <- function(x, ...) if (inherits(x, "H2OFrame")) convert("as.numeric", x) else base::as.numeric(x, ...)
as.character.H2OFrame <- function(x, ...) convert("as.character", x)
h2o.asfactor <- function(x) as.factor(x)
h2o.asnumeric <- function(x) as.numeric(x)
h2o.ascharacter <- function(x) as.character(x)

convert <- function(op, x) run_frame(rapids(op, x), attr(x, "labels"))

#' The levels and their number: a list if there are several columns.
h2o.levels <- function(x, i) {
  check_frame(x)
  domains <- fetch_levels(if (missing(i)) x else take(x, col = one_column(x, i)))
  if (length(domains) == 1L) domains[[1L]] else domains
}
levels.H2OFrame <- function(x) h2o.levels(x)
h2o.nlevels <- function(x) if (length(check_frame(x)) == 1L) length(h2o.levels(x)) else lapply(h2o.levels(x), length)

#' Renames the levels.
h2o.setLevels <- function(x, levels, in.place = TRUE) {
  frame_op("setDomain", check_frame(x), in.place, I(as.character(levels)))
}
`levels<-.H2OFrame` <- function(x, value) h2o.setLevels(x, value, in.place = FALSE)

#' Reorders the levels.
h2o.relevel <- function(x, y) frame_op("relevel", check_frame(x), as.character(y))
h2o.relevel_by_frequency <- function(x, weights_column = NULL, top_n = -1) {
  frame_op("relevel.by.freq", check_frame(x), weights_column %||% NA, top_n)
}

#' Makes a factor of intervals from a numeric column.
h2o.cut <- function(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, dig.lab = 3, ...) {
  check_no_dots(...)
  if (!base::is.numeric(breaks) || !length(breaks) || anyNA(breaks)) abort("`breaks` must be numbers.")
  frame_op("cut", check_frame(x), breaks, I(as.character(labels)), include.lowest, right, dig.lab)
}
cut.H2OFrame <- h2o.cut

#' Makes factors of the combinations of other factors.
h2o.interaction <- function(data, destination_frame, factors, pairwise, max_factors, min_occurrence) {
  parts <- lapply(if (is.list(factors)) factors else list(factors), function(group) {
    job_frame(api_post("/3/Interaction", list(
      dest = new_key("interaction"), source_frame = check_frame(data), pairwise = pairwise,
      factor_columns = I(column_names(data, group)), max_factors = max_factors, min_occurrence = min_occurrence
    )))
  })
  result <- h2o.cbind(parts)
  unnamed <- missing(destination_frame) || !isTRUE(nzchar(destination_frame))
  if (unnamed) result else h2o.assign(result, destination_frame)
}
