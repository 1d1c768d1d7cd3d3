#' Frames and their keys
#'
#' An `H2OFrame` is a handle to a table in the backend. Operations run at once and give new frames. A frame that
#' you did not name is freed when R collects its last handle, unless you have asked for its key.
#'
#' @param id,key The key of a frame.
#' @param object A frame, model or grid.
#' @param ids Frames, models, grids or keys; one, or a list.
#' @param cascade Whether to remove what depends on them too, such as a model's cross-validation models.
#' @param timeout_secs No meaning here: removal does not wait for anything.
#' @param retained_elements Frames, models or keys to keep.
#' @aliases H2OFrame H2OFrame-class

setOldClass("H2OFrame")

#' Whether `x` is an `H2OFrame`.
is.h2o <- function(x) inherits(x, "H2OFrame")

#' The frame with this key.
h2o.getFrame <- function(id) describe_frame(new_frame(check_string(id)))

#' The key of a frame, which from then on stays until it is removed.
h2o.getId <- function(x) {
  check_frame(x)
  attr(x, "owned") <- FALSE
  frame_id(x)
}

#' The key of a frame, model or grid.
h2o.keyof <- function(object) {
  if (is.h2o(object)) return(h2o.getId(object))
  if (inherits(object, "H2OAutoML")) return(attr(object, "id"))
  for (name in c("model_id", "grid_id", "segment_models_id")) if (.hasSlot(object, name)) return(slot(object, name))
  abort("Expected a frame, a model or a grid, not a ", class(object)[1L], ".")
}

#' Stores a frame under a key of your choice, and returns it.
h2o.assign <- function(data, key) {
  if (check_key(key) == frame_id(data)) abort("The frame already has the key ", key, ".")
  reply <- send_rapids(as.vector(rapids("assign", verbatim(key), data)))
  new_frame(key, reply$num_rows, reply$num_cols)
}

#' A data frame of all keys.
h2o.ls <- function() {
  gc()
  free_frames()
  data.frame(key = as.character(fetch_rows(frame_op("ls"))[[1L]]))
}

#' Removes objects from the backend, and the variable that was passed.
h2o.rm <- function(ids, cascade = TRUE) {
  variable <- substitute(ids)
  for (item in as_items(ids)) {
    if (is.h2o(item)) {
      send_rapids(as.vector(rapids("rm", item)))
    } else {
      api_delete(api_path("/3/DKV/%s", key_of(item)), list(cascade = cascade))
    }
  }
  if (is.name(variable) && exists(as.character(variable), parent.frame(), inherits = FALSE)) {
    rm(list = as.character(variable), envir = parent.frame())
  }
  invisible()
}

#' Removes everything from the backend.
h2o.removeAll <- function(timeout_secs = 0, retained_elements = c()) {
  api_delete("/3/DKV", list(retained_keys = unname(lapply(as_items(retained_elements), key_of))))
  invisible()
}

as_items <- function(x) if (is.h2o(x) || isS4(x)) list(x) else as.list(x)

key_of <- function(x) if (base::is.character(x)) x else h2o.keyof(x)

check_frame <- function(x, name = deparse(substitute(x))) {
  if (!is.h2o(x)) abort("`", name, "` must be an H2OFrame, not a ", class(x)[1L], ". as.h2o() makes one.")
  invisible(x)
}

check_key <- function(key) {
  if (!grepl("^[a-zA-Z_][a-zA-Z0-9_.-]*$", check_string(key))) {
    abort("\"", key, "\" is not a valid key: use letters, digits, `_`, `.` and `-`, and start with a letter or `_`.")
  }
  key
}

frame_id <- function(x) {
  attr(check_frame(x, "x"), "id") %||%
    abort("This function needs the data itself, so the backend cannot apply it to each row, column or group.")
}

new_key <- function(prefix) {
  session <- h2o.getConnection()@mutable
  session$key_count <- session$key_count + 1
  sprintf("%s%s_%d_%.0f", prefix, session$session_id, Sys.getpid(), session$key_count)
}

# A handle is an environment so that it can have a finalizer. Its facts are attributes, as in H2O's package, and are
# shared by all copies of it. An owned frame is freed with its handle.
new_frame <- function(id, nrow = NULL, ncol = NULL, labels = NULL, owned = FALSE) {
  x <- new.env(parent = emptyenv(), size = 1L)
  attributes(x) <- list(class = "H2OFrame", id = id, nrow = nrow, ncol = ncol, labels = labels, owned = owned)
  if (owned) own_frame(x)
  x
}

frame_fact <- function(x, name) attr(x, name, exact = TRUE) %||% attr(describe_frame(x), name, exact = TRUE)

fetch_columns <- function(x, params) {
  api_get_lists(api_path("/3/Frames/%s/light", frame_id(x)), params)$frames[[1L]]
}

# Never kept, since renaming a column's levels changes every frame that shares it.
fetch_levels <- function(x) {
  lapply(fetch_columns(x, list(row_count = 1L))$columns, function(column) unlist(column[["domain"]]))
}

describe_frame <- function(x) {
  json <- fetch_columns(x, list(row_count = 1L, full_column_count = 0L))
  attr(x, "nrow") <- json$rows
  attr(x, "ncol") <- length(json$columns)
  attr(x, "labels") <- pluck(json$columns, "label")
  attr(x, "types") <- lapply(json$columns, `[[`, "type")
  x
}

# After an operation that changes a frame in place.
forget_facts <- function(x) {
  for (name in c("nrow", "ncol", "labels", "types")) attr(x, name) <- NULL
  x
}

# The first rows and columns as a data frame, through JSON. as.data.frame() is the way for many rows.
fetch_rows <- function(x, rows = nrow(x), columns = ncol(x)) {
  json <- fetch_columns(x, list(row_count = max(rows, 1L), column_count = max(columns, 1L)))$columns[seq_len(columns)]
  values <- lapply(json, function(column) column_values(column)[seq_len(rows)])
  new_data_frame(stats::setNames(values, pluck(json, "label")))
}

column_values <- function(column) {
  if (column$type %in% c("string", "uuid")) return(table_column(column$string_data, "string"))
  numbers <- json_numbers(column[["data"]])
  if (column$type != "enum") return(numbers)
  structure(as.integer(numbers) + 1L, levels = as.character(unlist(column[["domain"]])), class = "factor")
}
