#' Export and import models as MOJOs, and export them to ONNX
#'
#' A MOJO is H2O's portable model file, which its Java runtime scores. h2olite reads and writes them without Java for
#' deep learning, GBM, random forests, XGBoost, GLM, K-Means, PCA, isolation forests and stacked ensembles. Saving and
#' importing use the backend's disk; downloading and uploading use R's.
#'
#' @param model,object A model, or an AutoML run for its leader.
#' @param path A folder; by default the working directory. For `h2o.generic`, the MOJO's zip file.
#' @param filename The file's name; by default the model's key with `.zip` or `.onnx`.
#' @param force Whether an existing file may be replaced.
#' @param get_genmodel_jar h2olite has no jar to write, so `TRUE` warns that H2O publishes it as `ai.h2o:h2o-genmodel`.
#' @param genmodel_name,genmodel_path Where the jar would go; no meaning here.
#' @param mojo_file_path,mojo_local_file_path,mojo_zip_path A MOJO's zip file.
#' @param model_id The key for the imported model.
#' @param model_key An uploaded MOJO, or its key.
#' @param frame A data frame to score.
#' @param input_csv_path A CSV file to score, with a header.
#' @param output_csv_path Where to write the predictions; by default `prediction.csv` beside the MOJO.
#' @param genmodel_jar_path,classpath,java_options No meaning without Java.
#' @param verbose Whether to say which MOJO is used.
#' @param setInvNumNA Whether text in a numeric column counts as missing, and not as an error.

#' Writes a MOJO and returns, as in H2O, the file's name without its folder.
h2o.download_mojo <- function(model, path = getwd(), get_genmodel_jar = FALSE, genmodel_name = "", genmodel_path = "",
                              filename = "") {
  if (!isFALSE(get_genmodel_jar)) {
    warn("Writing the MOJO without h2o-genmodel.jar. The jar is H2O's, published on Maven Central as ",
         "ai.h2o:h2o-genmodel. h2o.mojo_predict_df() and h2o.import_mojo() need no jar.")
  }
  basename(download_export(model, "/3/Models/%s/mojo", path, filename, ".zip"))
}

#' Writes a MOJO and returns the file's path.
h2o.save_mojo <- function(object, path = "", force = FALSE, filename = "") {
  key <- exported_key(object)
  target <- model_file(path, filename, paste0(key, ".zip"))
  api_get(api_path("/99/Models.mojo/%s", key), list(dir = target, force = force))$dir
}
h2o.saveMojo <- function(object, path = "", force = FALSE) h2o.save_mojo(object, path, force)

#' Writes a deep learning, GBM, XGBoost, random forest or GLM model as an ONNX graph with an input for each raw column,
#' and returns the file's path. The backend needs the `onnx` extra.
h2o.download_onnx <- function(model, path = getwd(), filename = "") {
  download_export(model, "/h2olite/Models/%s/onnx", path, filename, ".onnx")
}

#' Read a MOJO as a model. `h2o.generic` also takes a file that was uploaded with `parse = FALSE`, as `model_key`.
h2o.import_mojo <- function(mojo_file_path, model_id = NULL) h2o.generic(model_id, path = mojo_file_path)
h2o.genericModel <- function(mojo_file_path, model_id = NULL) h2o.import_mojo(mojo_file_path, model_id)
h2o.upload_mojo <- function(mojo_local_file_path, model_id = NULL) {
  key <- upload_binary(mojo_local_file_path)
  on.exit(h2o.rm(key))
  h2o.generic(model_id, model_key = key)
}
h2o.generic <- function(model_id = NULL, model_key = NULL, path = NULL) {
  if (!is.null(path)) path <- absolute_path(check_string(path))
  reply <- api_post("/3/ModelBuilders/generic", compact(list(model_id = model_id, model_key = model_key, path = path)))
  h2o.getModel(wait_for_job(reply$job)$dest$name)
}

#' Score rows with a MOJO and return a data frame, starting a backend if there is none.
h2o.mojo_predict_csv <- function(input_csv_path, mojo_zip_path, output_csv_path = NULL, genmodel_jar_path = NULL,
                                 classpath = NULL, java_options = NULL, verbose = FALSE, setInvNumNA = FALSE) {
  if (!utils::file_test("-f", check_string(input_csv_path))) abort("There is no file ", input_csv_path, ".")
  if (is.null(state$connection)) utils::capture.output(h2o.init())
  if (verbose) cat("Scoring with ", absolute_path(mojo_zip_path), "\n", sep = "")
  params <- list(mojo = upload_binary(mojo_zip_path), invalid_numbers_are_missing = setInvNumNA)
  scored <- api_request("POST", "/h2olite/MojoPredictions", params, upload = path.expand(input_csv_path))$content
  target <- output_csv_path %||% file.path(dirname(mojo_zip_path), "prediction.csv")
  writeBin(scored, target)
  utils::read.csv(target, na.strings = "NaN", encoding = "UTF-8")
}
h2o.mojo_predict_df <- function(frame, mojo_zip_path, genmodel_jar_path = NULL, classpath = NULL, java_options = NULL,
                                verbose = FALSE, setInvNumNA = FALSE) {
  if (!is.data.frame(frame)) abort("`frame` must be a data frame, not a ", class(frame)[1L], ".")
  files <- tempfile(c("rows", "predictions"), fileext = ".csv")
  on.exit(unlink(files))
  utils::write.csv(frame, files[[1L]], row.names = FALSE, na = "", fileEncoding = "UTF-8")
  h2o.mojo_predict_csv(files[[1L]], mojo_zip_path, files[[2L]], verbose = verbose, setInvNumNA = setInvNumNA)
}

exported_key <- function(model) {
  if (inherits(model, "H2OAutoML")) model <- model@leader
  check_model(model)@model_id
}

download_export <- function(model, endpoint, path, filename, suffix) {
  key <- exported_key(model)
  target <- model_file(path, filename, paste0(key, suffix))
  if (!dir.exists(dirname(target))) abort("There is no folder ", dirname(target), ".")
  download(api_path(endpoint, key), target)
}
