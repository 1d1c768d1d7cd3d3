#' Save and load models
#'
#' Saving and loading use the backend's disk; downloading and uploading use R's. The files are h2olite's own, and H2O
#' cannot read them.
#'
#' @param object,model A model.
#' @param path For saving, a folder; by default the working directory. For loading, the file.
#' @param filename The file's name; by default the model's key.
#' @param force Whether an existing file may be replaced.
#' @param export_cross_validation_predictions Whether to include the holdout predictions.

#' Write a model and return the file's path.
h2o.saveModel <- function(object, path = "", force = FALSE, export_cross_validation_predictions = FALSE,
                          filename = "") {
  api_get(api_path("/99/Models.bin/%s", check_model(object)@model_id), list(
    dir = model_file(path, filename, object@model_id), force = force,
    export_cross_validation_predictions = export_cross_validation_predictions
  ))$dir
}
h2o.download_model <- function(model, path = NULL, export_cross_validation_predictions = FALSE, filename = "") {
  target <- model_file(path %||% "", filename, check_model(model)@model_id)
  if (!dir.exists(dirname(target))) abort("There is no folder ", dirname(target), ".")
  download(api_path("/3/Models.fetch.bin/%s", model@model_id), target,
           list(export_cross_validation_predictions = export_cross_validation_predictions))
}

#' Read a model.
h2o.loadModel <- function(path) loaded_model("/99/Models.bin/", absolute_path(check_string(path)))
h2o.upload_model <- function(path) loaded_model("/99/Models.upload.bin/", upload_binary(path))

#' Writes a model's parameters and metrics as JSON, and returns the file's path.
h2o.saveModelDetails <- function(object, path = "", force = FALSE, filename = "") {
  target <- model_file(path, filename, paste0(check_model(object)@model_id, ".json"))
  api_get(api_path("/99/Models/%s/json", object@model_id), list(dir = target, force = force))$dir
}

model_file <- function(path, filename, default_name) {
  folder <- if (nzchar(check_string(path))) absolute_path(path) else getwd()
  # A key may come from someone else's file, and must not choose the folder.
  file.path(folder, if (nzchar(check_string(filename))) filename else gsub("[/\\\\:]", "_", default_name))
}

loaded_model <- function(endpoint, source) {
  h2o.getModel(parse_json(api_request("POST", endpoint, list(dir = source))$content)$models[[1L]]$model_id$name)
}

upload_binary <- function(path) {
  if (!utils::file_test("-f", check_string(path))) abort("There is no file ", path, ".")
  key <- new_key("upload")
  api_request("POST", "/3/PostFile.bin", list(destination_frame = key), upload = path.expand(path))
  key
}

# A failed download leaves an earlier file of that name as it was.
download <- function(path, target, params = list()) {
  partial <- tempfile(basename(target), dirname(target))
  on.exit(unlink(partial, expand = FALSE))
  api_request("GET", path, params, output = partial)
  if (!file.rename(partial, target)) abort("Cannot write ", target, ".")
  target
}
