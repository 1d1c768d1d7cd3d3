#' Arithmetic, logic and mathematics on frames
#'
#' Operators and mathematical functions work cell by cell and give frames; true and false are 1 and 0. Functions that
#' mask base R pass other objects on to it.
#'
#' @param e1,e2,y,test,yes,no Frames or values.
#' @param digits Decimal places, or significant digits.
#' @param axis 0 to run down each column, 1 along each row.
#' @param table Values to look for.
#' @param nomatch The result for values that are not found.
#' @param start_index The result for the first value of `table`.
#' @param ... `digits`, or the `base` of a logarithm.
#' @aliases log log10 log1p log2 round signif trunc

#' `+`, `-`, `*`, `/`, `^`, `%%`, `%/%`, comparisons, `&`, `|` and `!`.
Ops.H2OFrame <- function(e1, e2) {
  operator <- .Generic
  if (!missing(e2)) return(frame_op(operator, e1, e2))
  switch(operator, `!` = frame_op("!!", e1), `-` = frame_op("-", 0, e1), e1)
}

#' On frames, the same as `&` and `|`.
`&&` <- function(x, y) if (inherits(x, "H2OFrame")) frame_op("&", x, y) else base::`&&`(x, y)
`||` <- function(x, y) if (inherits(x, "H2OFrame")) frame_op("|", x, y) else base::`||`(x, y)

#' Matrix product and transpose.
`%*%` <- function(x, y) if (is.h2o(x)) frame_op("x", x, if (is.h2o(y)) y else as.h2o(y)) else base::`%*%`(x, y)
t.H2OFrame <- function(x) frame_op("t", x)

#' `abs`, `sqrt`, `exp`, `log`, `round`, `cumsum` and the rest of R's Math group.
Math.H2OFrame <- function(x, ...) {
  operator <- .Generic
  switch(operator,
    log = if (...length()) frame_op("/", rapids("log", x), log(..1)) else frame_op("log", x),
    round = h2o.round(x, ...),
    signif = h2o.signif(x, ...),
    cumsum = , cumprod = , cummin = , cummax = frame_op(operator, x, 0),
    frame_op(operator, x)
  )
}

# Scripts call these as h2o::log(). Base R's own dispatch to the method above.
log <- base::log
log10 <- base::log10
log1p <- base::log1p
log2 <- base::log2
round <- base::round
signif <- base::signif
trunc <- base::trunc

#' The same functions by H2O's names.
h2o.abs <- function(x) abs(x)
h2o.acos <- function(x) acos(x)
h2o.ceiling <- function(x) ceiling(x)
h2o.cos <- function(x) cos(x)
h2o.cosh <- function(x) cosh(x)
h2o.exp <- function(x) exp(x)
h2o.floor <- function(x) floor(x)
h2o.log <- function(x) log(x)
h2o.log10 <- function(x) log10(x)
h2o.log1p <- function(x) log1p(x)
h2o.log2 <- function(x) log2(x)
h2o.sin <- function(x) sin(x)
h2o.sqrt <- function(x) sqrt(x)
h2o.tan <- function(x) tan(x)
h2o.tanh <- function(x) tanh(x)
h2o.trunc <- function(x) trunc(x)
h2o.round <- function(x, digits = 0) frame_op("round", check_frame(x), digits)
h2o.signif <- function(x, digits = 6) frame_op("signif", check_frame(x), digits)

#' Running totals, products and extremes.
h2o.cumsum <- function(x, axis = 0) frame_op("cumsum", check_frame(x), axis)
h2o.cumprod <- function(x, axis = 0) frame_op("cumprod", check_frame(x), axis)
h2o.cummin <- function(x, axis = 0) frame_op("cummin", check_frame(x), axis)
h2o.cummax <- function(x, axis = 0) frame_op("cummax", check_frame(x), axis)

#' `yes` where `test` holds and `no` elsewhere.
h2o.ifelse <- function(test, yes, no) frame_op("ifelse", test, yes, no)
ifelse <- function(test, yes, no) {
  if (is.h2o(test)) return(h2o.ifelse(test, yes, no))
  # Only the branch that is taken may be evaluated.
  if (is_scalar(test) && !is.na(test)) {
    taken <- if (test) yes else no
    if (is.h2o(taken)) return(taken[, 1L])
  }
  base::ifelse(test, yes, no)
}

#' The position of each value in `table`, and whether it is there.
h2o.match <- function(x, table, nomatch = NA_integer_, start_index = 1) {
  if (is.h2o(table) && length(table) == 1L) table <- as.data.frame(table)[[1L]]
  wanted <- if (inherits(table, c("Date", "POSIXt"))) as_instants(table) else as.vector(table)
  frame_op("match", check_frame(x), I(wanted), nomatch, start_index)
}
match.H2OFrame <- h2o.match
`%in%` <- function(x, table) {
  if (!inherits(x, "H2OFrame")) return(base::`%in%`(x, table))
  if (is.h2o(table) || !anyNA(table)) return(h2o.match(x, table, 0) > 0)
  x %in% table[!is.na(table)] | is.na(x)
}

#' The positions of the rows that are not 0.
h2o.which <- function(x) frame_op("+", rapids("which", check_frame(x)), 1)
