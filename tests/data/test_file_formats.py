import bz2
import functools
import gzip
import http.server
import io
import lzma
import re
import threading
import zipfile
from datetime import UTC, datetime

import pyarrow as pa
import pytest
import xlsxwriter
from h2o.exceptions import H2OResponseError
from pyarrow import orc, parquet

import h2o
from h2olite_backend.core.errors import InvalidInput, NotFound
from h2olite_backend.frames.reading import sources

TEXT = b"a,b\n1,x\n2,y\n3,x\n"
CELLS = {"a": [1, 2, 3], "b": ["x", "y", "x"]}


def zipped(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(one=data)])
def test_archives(read, cells, pack):
    assert cells(read(pack(TEXT))) == CELLS
    with pytest.raises(H2OResponseError, match="damaged, cut short"):
        read(pack(TEXT)[:-12])


def test_a_zip_of_several_files(read, cells):
    assert cells(read(zipped(one=b"a,b\n1,x\n", two=b"a,b\n2,y\n3,x\n", **{"__MACOSX/._one": b"\0"}))) == CELLS


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(one=data)])
def test_unpacking_stops_at_the_limit(pack):
    with pytest.raises(InvalidInput, match="unpacks to more than 1 MB"):
        sources.unpack(sources.Source("big", pack(bytes(3 << 20))), 1 << 20)


def test_folders_patterns_and_lists(tmp_path, cells):
    (tmp_path / "1.csv").write_text("a,b\n1,x\n")
    (tmp_path / "2.csv").write_text("2,y\n3,x\n")  # only the first has a header
    (tmp_path / "notes.txt").write_text("a,c\n1,2\n")
    assert cells(h2o.import_file(tmp_path, pattern=r"\.csv$")) == CELLS
    assert cells(h2o.import_file(tmp_path / "*.csv")) == CELLS
    assert cells(h2o.import_file([tmp_path / "1.csv", tmp_path / "2.csv"])) == CELLS
    with pytest.raises(H2OResponseError, match=r"column 'b' where .*notes\.txt has 'c'"):
        h2o.import_file(tmp_path)
    with pytest.raises(H2OResponseError, match="not a regular expression"):
        h2o.import_file(tmp_path, pattern="*.csv")


def test_partition_folders(tmp_path, cells):
    for year in (2023, 2024):
        (tmp_path / f"year={year}").mkdir()
        (tmp_path / f"year={year}" / "part.csv").write_text("n\n1\n")
    assert cells(h2o.import_file(tmp_path, partition_by="year")) == {"n": [1, 1], "year": ["2023", "2024"]}


def test_upload_and_relative_paths(tmp_path, monkeypatch, cells):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "größe [1], 'x'.csv").write_bytes(TEXT)
    first, second = h2o.import_file("größe [1], 'x'.csv"), h2o.upload_file("größe [1], 'x'.csv")
    assert cells(first) == cells(second) == CELLS
    assert h2o.import_file("größe [1], 'x'.csv").frame_id != first.frame_id


@pytest.mark.parametrize("write", [parquet.write_table, orc.write_table])
def test_typed_formats(tmp_path, cells, write):
    table = CELLS | {"zip": ["007", "008", None], "t": [datetime(2024, 1, 2, tzinfo=UTC)] * 3, "big": [2**60 + 1] * 3}
    write(pa.table(table), str(tmp_path / "data"))
    frame = h2o.import_file(tmp_path / "data")
    assert cells(frame) == table
    assert list(frame.types.values()) == ["int", "enum", "string", "time", "int"]
    (tmp_path / "data").write_bytes((tmp_path / "data").read_bytes()[:-20])
    with pytest.raises(H2OResponseError, match="cut short"):
        h2o.import_file(tmp_path / "data")


def test_excel(tmp_path, cells):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Report")
        sheet.write_row(2, 0, ["x", "b", "when"])
        for row, number in enumerate([0.123456789012345, 1e-12, 3], 3):
            sheet.write_row(row, 0, [number, "u"])
            sheet.write_datetime(row, 2, datetime(2024, 1, 2), book.add_format({"num_format": "dd/mm/yy"}))
    with pytest.warns(UserWarning, match="above the header"):
        frame = h2o.import_file(tmp_path / "book.xlsx")
    dates = [datetime(2024, 1, 2, tzinfo=UTC)] * 3
    assert cells(frame) == {"x": [0.123456789012345, 1e-12, 3], "b": ["u"] * 3, "when": dates}


def test_arff(read, cells):
    frame = read(
        "% about\n@relation r\n@attribute 'a b' numeric\n@ATTRIBUTE c {1,2}\n@attribute s string\n"
        "@data\n1.5,2,'it\\'s, so'\n% note\n?,1,x\n"
    )
    assert frame.types == {"a b": "real", "c": "enum", "s": "string"}
    assert cells(frame) == {"a b": [1.5, None], "c": ["2", "1"], "s": ["it's, so", "x"]}


def test_svmlight(read, cells):
    assert cells(read("1 1:0.5 3:2 # note\n-1 qid:4 2:1\n")) == {
        "C1": [1, -1],
        "C2": [0.5, 0],
        "C3": [0, 1],
        "C4": [2, 0],
    }
    with pytest.raises(H2OResponseError, match="stores them densely"):
        read("1 4000000000:1\n1 2:1\n")


@pytest.fixture
def site(tmp_path):
    """`tmp_path` served on loopback. It also answers as an S3 service whose buckets are its folders."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if "list-type=2" in self.path:
                files = sorted((tmp_path / self.path[1:].partition("?")[0]).rglob("*.csv"))
                keys = "".join(f"<Contents><Key>data/{file.name}</Key><Size>1</Size></Contents>" for file in files)
                self.send_response(200)
                self.end_headers()
                self.wfile.write(f"<ListBucketResult>{keys}</ListBucketResult>".encode())
            else:
                super().do_GET()

        def log_message(self, *args):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_http(site, tmp_path, cells):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(TEXT))
    assert cells(h2o.import_file(f"{site}/table.csv.gz")) == CELLS
    assert "secret" not in h2o.import_file(f"{site}/table.csv.gz?token=secret").frame_id
    with pytest.raises(H2OResponseError, match=r"absent\.csv: the server answered 404"):
        h2o.import_file(f"{site}/absent.csv?token=secret")


def test_s3(site, tmp_path, monkeypatch):
    settings = {
        "ENDPOINT_URL": site,
        "ACCESS_KEY_ID": "test",
        "SECRET_ACCESS_KEY": "test",
        "DEFAULT_REGION": "us-east-1",
    }
    for name, value in (settings | {"EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    (tmp_path / "bucket" / "data").mkdir(parents=True)
    for name in ("one", "two"):
        (tmp_path / "bucket" / "data" / f"{name}.csv").write_bytes(TEXT)
    assert [source.read() for source in sources.find("s3://bucket/data/one.csv", None, 100).values()] == [TEXT]
    assert list(sources.find("s3://bucket/data/", "two", 100)) == ["s3://bucket/data/two.csv"]
    with pytest.raises(NotFound, match=re.escape("s3://bucket/data/")):
        sources.find("s3://bucket/data/", "three", 100)


@pytest.mark.parametrize("pattern", ["train", "^train", "^/train"])
def test_a_pattern_sees_only_the_path_below_the_folder(tmp_path, cells, pattern):
    (folder := tmp_path / "training").mkdir()
    (folder / "train.csv").write_text("n\n1\n")
    (folder / "test.csv").write_text("n\n2\n")
    assert cells(h2o.import_file(folder, pattern=pattern)) == {"n": [1]}


def test_parquet_numbers_are_exact_and_wide(tmp_path, cells):
    ids = [2**60, 2**60 + 1]
    table = pa.table({"id": pa.array(ids, pa.decimal128(38, 0)), "age": [100, 90], "hash": [b"\xff", b"\x01"]})
    parquet.write_table(table, tmp_path / "in.parquet")
    parquet.write_table(pa.table({"id": pa.array([2**63, 2**63 + 1], pa.uint64())}), tmp_path / "long.parquet")
    assert cells(h2o.import_file(tmp_path / "long.parquet")) == {"id": [str(2**63), str(2**63 + 1)]}
    frame = h2o.import_file(tmp_path / "in.parquet")
    assert cells(frame) == {"id": ids, "age": [100, 90], "hash": ["ff", "01"]}
    assert cells(h2o.H2OFrame(table.select(["id"]))) == {"id": ids}
    h2o.export_file(frame, str(tmp_path / "out"), format="parquet")
    assert parquet.read_table(tmp_path / "out").schema.field("age").type == pa.int64()


def test_text_in_a_workbook_keeps_its_zeros(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["code", "1.1", "1.10"])
    assert h2o.import_file(tmp_path / "book.xlsx", col_types=["enum"]).levels() == [["1.1", "1.10"]]


def test_an_impossible_compact_date_is_reported(read):
    with pytest.warns(UserWarning, match="99999999"):
        assert read("day\n20240328\n99999999\n", col_types=["time"]).nacnt() == [1]


def test_a_late_number_past_64_bits_rounds_nothing(read, cells):
    late = ["9007199254740993", "18446744073709551615"]
    assert cells(read("\n".join(["id", *["1"] * 25, *late])))["id"][-2:] == late
