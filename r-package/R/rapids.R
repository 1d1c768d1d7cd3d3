# Rapids is the backend's language for frame operations: (operator argument ...).

# An expression. It holds on to its arguments so that no frame in it is freed before it runs.
rapids <- function(op, ...) rapids_call(op, list(...))

rapids_call <- function(op, arguments) {
  text <- paste0("(", paste(c(op, vapply(arguments, rapids_text, "")), collapse = " "), ")")
  structure(text, class = "rapids", arguments = arguments, traced = any(vapply(arguments, is_traced, NA)))
}

# Text that is Rapids already. Never for a user's text.
verbatim <- function(text) structure(text, class = "rapids")

# Vectors become lists, and so does a single value in I(). NULL is the empty list.
rapids_text <- function(x) {
  if (inherits(x, "rapids")) return(as.vector(x))
  if (is.h2o(x)) return(frame_text(x))
  if (is.list(x)) x <- I(unlist(x) %||% double())
  if (!is.null(x) && !is.atomic(x)) abort("Expected an H2OFrame, numbers or text, not a ", class(x)[1L], ".")
  items <- rapids_atoms(x)
  if (is_scalar(x)) items else paste0("[", paste(items, collapse = " "), "]")
}

rapids_atoms <- function(x) {
  if (base::is.character(x) || is.factor(x)) return(replace(quote_strings(x), is.na(x), "NaN"))
  if (inherits(x, c("Date", "POSIXt"))) x <- base::round(1000 * as.double(as_instants(x)))
  # A number cannot start with a letter, but this one overflows to infinity.
  sub("Infinity", "1e999", format_numbers(x), fixed = TRUE)
}

# A date starts at midnight in the backend's zone, as it does when it is uploaded.
as_instants <- function(x) if (inherits(x, "Date")) as.POSIXct(format(x), tz = h2o.getTimezone()) else as.POSIXct(x)

frame_text <- function(x) {
  if (is_traced(x)) return(as.vector(attr(x, "expression")))
  key_text(frame_id(x))
}

model_text <- function(model) verbatim(key_text(model@model_id))

# Rapids has no way to quote a key.
key_text <- function(key) {
  if (grepl("[][(){}\"'[:space:]]", key)) abort("The key \"", key, "\" cannot be used in a frame operation.")
  key
}

# Positions from 1 as a list from 0, in which a run is written start:count.
rapids_positions <- function(positions) {
  count <- length(positions)
  if (count > 1L && all(diff(positions) == 1)) return(verbatim(sprintf("[%.0f:%.0f]", positions[1L] - 1, count)))
  verbatim(paste0("[", paste(sprintf("%.0f", positions - 1), collapse = " "), "]"))
}

send_rapids <- function(text) {
  params <- list(ast = text, session_id = h2o.getConnection()@mutable$session_id)
  parse_json(api_request("POST", "/99/Rapids", params)$content)
}

# Runs an operator whose result is a frame.
frame_op <- function(op, ...) run_frame(rapids_call(op, list(...)))

# Give `labels` when the result's column names are known, to save a request later.
run_frame <- function(expression, labels = NULL) {
  if (is_traced(expression)) return(traced_frame(expression, labels))
  id <- new_key("RTMP")
  reply <- send_rapids(paste0("(tmp= ", id, " ", expression, ")"))
  new_frame(id, reply$num_rows, reply$num_cols, labels, owned = TRUE)
}

# Runs an operator whose result is numbers or text, and passes that through `convert`.
value_op <- function(op, ..., convert = identity) {
  expression <- rapids_call(op, list(...))
  if (is_traced(expression)) return(traced_frame(expression))
  reply <- send_rapids(as.vector(expression))
  if (is.null(reply[["scalar"]])) return(convert(unlist(reply[["string"]])))
  convert(vapply(as.list(reply$scalar), function(number) as.double(number %||% NA), 0))
}
