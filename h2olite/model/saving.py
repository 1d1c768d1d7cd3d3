"""Writing a model to a file."""

import os
import re
import warnings

from h2olite.checks import unsupported
from h2olite.connection import api
from h2olite.files import absolute_path
from h2olite.model.core import ModelCore
from h2olite.remote import FilePath, request

INSTEAD_OF_POJO = (
    "Export a MOJO with download_mojo(), which H2O's Java runtime can score, or ONNX with download_onnx()."
)


class Saving(ModelCore):
    def _file_in(self, folder: FilePath, filename: str | None, suffix: str = "") -> str:
        """An absolute path in `folder`. The default name is the key, kept from naming another folder."""
        default = re.sub(r'[/\\:*?"<>|]', "_", self._description["model_id"]["name"]) + suffix
        return os.path.join(absolute_path(folder or "."), default if filename is None else filename)

    def _download(self, path: FilePath, filename: str | None, with_predictions: bool) -> str:
        return api(
            f"GET /3/Models.fetch.bin/{self._path}",
            {"export_cross_validation_predictions": with_predictions},
            save_to=self._file_in(path, filename),
        )

    def download_model(self, path: FilePath = "", filename: str | None = None) -> str:
        """Save the model in folder `path` on this machine, for `h2o.upload_model`, and return the file's path."""
        return self._download(path, filename, with_predictions=False)

    def save_model_details(self, path: FilePath = "", force: bool = False, filename: str | None = None) -> str:
        """Write the model's parameters and metrics as JSON in folder `path`, and return the file's path."""
        file = self._file_in(path, filename, ".json")
        return request(f"GET /99/Models/{self._path}/json", dir=file, force=force)["dir"]

    def download_mojo(self, path: FilePath = ".", get_genmodel_jar: bool = False, genmodel_name: str = "") -> str:
        """Write the model as a MOJO on this machine, and return the file's path. `path` is a folder or else the file.

        h2olite has no jar to write: `get_genmodel_jar` warns where to find it, and `genmodel_name` has no meaning.
        """
        if get_genmodel_jar:
            warnings.warn(
                "Writing the MOJO without h2o-genmodel.jar. The jar is H2O's, published on Maven Central as "
                "ai.h2o:h2o-genmodel. mojo_predict_pandas() and import_mojo() need no jar.",
                stacklevel=2,
            )
        return api(f"GET /3/Models/{self._path}/mojo", save_to=os.fspath(path) or ".")

    def save_mojo(self, path: FilePath = "", force: bool = False, filename: str | None = None) -> str:
        """Have the server write the model as a MOJO in folder `path`, and return the file's path."""
        file = self._file_in(path, filename, ".zip")
        return request(f"GET /99/Models.mojo/{self._path}", dir=file, force=force)["dir"]

    def download_onnx(self, path: FilePath = ".") -> str:
        """Write the model as an ONNX graph over raw columns, and return the file's path.

        `path` is a folder or else the file. The backend needs the `onnx` extra.
        """
        return api(f"GET /h2olite/Models/{self._path}/onnx", save_to=os.fspath(path) or ".")

    @unsupported(INSTEAD_OF_POJO)
    def download_pojo(self, path: FilePath = "", get_genmodel_jar: bool = False, genmodel_name: str = "") -> None:
        """Unsupported: a POJO is Java source."""
