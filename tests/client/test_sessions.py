"""Starting, sharing and losing a backend. Each test runs real scripts."""

import os
import shutil
import signal

import psutil
import pytest
from h2o.exceptions import H2OConnectionError, H2OStartupError, H2OValueError

import h2o

WAITING_SCRIPT = """
    import h2o
    h2o.init(verbose=False)
    frame = h2o.H2OFrame([1, 2, 3]) * 2
    print(h2o.connection().base_url, frame.nrows)
    input()
    print(frame.max())
"""
LEAVING_SCRIPT = """
    import h2o
    h2o.init(verbose=False)
    print(h2o.connection().base_url)
    h2o.cluster().shutdown()
"""


@pytest.mark.parametrize("shared", [False, True])
def test_one_script_shuts_down_and_the_other_carries_on(sandbox, free_port, shared):
    served = sandbox.serve(free_port)["url"] if shared else None
    waiting = sandbox.script(WAITING_SCRIPT)
    first_url = waiting.stdout.readline().split()[0]
    second_url = sandbox.run(LEAVING_SCRIPT).strip()
    assert (first_url == second_url == served) if shared else (first_url != second_url)
    assert waiting.communicate("\n")[0] == "6.0\n"


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_an_r_script_shuts_down_and_a_serve_carries_on(sandbox, free_port):
    sandbox.serve(free_port)
    waiting = sandbox.script(WAITING_SCRIPT)
    waiting.stdout.readline()
    (sandbox.folder / "leave.R").write_text("library(h2o); h2o.init(); h2o.shutdown(prompt = FALSE)")
    assert str(free_port) in sandbox.finish(sandbox.start("-m", "h2olite", "run", "leave.R"))
    assert waiting.communicate("\n")[0] == "6.0\n"


def test_connect_finds_the_token_of_a_serve_and_reports_a_wrong_one(sandbox, free_port):
    url = sandbox.serve(free_port)["url"]
    output = sandbox.run(f"""
        import h2o
        try:
            h2o.connect(url="{url}", auth=("me", "wrong"), verbose=False)
        except h2o.exceptions.H2OConnectionError as error:
            print("password" in str(error))
        print(h2o.connect(ip="127.0.0.1", port={free_port}, verbose=False).base_url)
    """)
    assert output.split() == ["True", url]


def test_an_empty_port_gets_a_backend_that_later_calls_reuse(sandbox, free_port):
    output = sandbox.run(f"""
        import h2o
        h2o.init(ip="localhost", port={free_port}, nthreads=1, max_mem_size="2g", min_mem_size=1, verbose=False,
                 enable_assertions=False, jvm_custom_args=["-Xss4m"])
        first = h2o.connection()
        h2o.init(port={free_port}, verbose=False)
        h2o.init(verbose=False)
        print(first.base_url, first is h2o.connection(), h2o.cluster().nodes[0]["cpus_allowed"])
        h2o.cluster().shutdown()
        print(first.local_server.is_running(), h2o.cluster().is_running())
    """)
    assert output.split() == [f"http://127.0.0.1:{free_port}", "True", "1", "False", "False"]


def test_a_dead_backend_is_reported_and_can_be_replaced(sandbox):
    output = sandbox.run("""
        import h2o, psutil
        h2o.init(verbose=False)
        psutil.Process(h2o.connection().local_server.pid).kill()
        try:
            h2o.frames()
        except h2o.exceptions.H2OConnectionError as error:
            print(error)
        h2o.init(verbose=False)
        print(h2o.cluster().is_running())
    """)
    assert "The backend has died" in output
    assert output.endswith("True\n")


def test_an_awkward_home_and_working_folder_and_a_dead_proxy(sandbox, free_port):
    home = sandbox.folder / "Zoë Müller's home"
    home.mkdir()
    (sandbox.folder / "polars.py").write_text("raise SystemExit('the backend imported a file of the user')")
    folders = {name: str(home) for name in ("HOME", "USERPROFILE", "TMPDIR", "XDG_STATE_HOME", "XDG_CACHE_HOME")}
    proxy = f"http://127.0.0.1:{free_port}"
    script = (
        "import h2o; h2o.init(verbose=False); print(h2o.load_dataset('iris').shape, h2o.connection().local_server.pid)"
    )
    shape, _, pid = sandbox.run(script, http_proxy=proxy, no_proxy="", NO_PROXY="", **folders).rpartition(" ")
    assert shape == "(150, 5)"
    for child in (process for process in psutil.process_iter() if process.pid == int(pid)):
        _, alive = psutil.wait_procs([child], timeout=30)
        assert not alive or child.status() == psutil.STATUS_ZOMBIE, "the backend outlived its script"


def test_ctrl_c_cancels_the_job_and_leaves_the_backend_usable(sandbox):
    training = sandbox.script("""
        import h2o, signal
        from h2o.estimators import H2ODeepLearningEstimator
        signal.signal(signal.SIGINT, signal.default_int_handler)
        h2o.init(verbose=False)
        iris = h2o.load_dataset("iris")
        refresh = h2o.H2OJob._refresh
        h2o.H2OJob._refresh = lambda job: (print("polling"), refresh(job))
        try:
            H2ODeepLearningEstimator(epochs=1e8, stopping_rounds=0, classification_stop=-1).train(
                y="Species", training_frame=iris
            )
        except h2o.exceptions.H2OJobCancelled:
            print("cancelled", h2o.cluster().list_jobs()[3][-1], iris[iris[0] > 7].nrows)
    """)
    assert training.stdout.readline() == "polling\n"
    os.killpg(training.pid, signal.SIGINT)  # as a terminal does
    output, errors = training.communicate(timeout=120)
    assert output.splitlines()[-1] == "cancelled CANCELLED 12"
    assert errors == "", "no progress bar belongs in a log"


def test_a_forked_child_leaves_the_frames_of_its_parent_alone(sandbox):
    output = sandbox.run("""
        import os, sys, h2o
        h2o.init(verbose=False)
        frame = h2o.load_dataset("iris")[:7, :]
        frame.frame_id
        if os.fork() == 0:
            frame = frame[:2, :]
            print(frame[0].max())
            sys.exit()
        os.wait()
        print(frame[0].max())
    """)
    assert output.split() == ["5.1", "5.4"]


def test_settings_come_from_h2oconfig(sandbox, free_port):
    (sandbox.folder / ".h2oconfig").write_text(f"[init]\nurl = http://127.0.0.1:{free_port}\n")
    output = sandbox.run("import h2o; h2o.init(verbose=False); print(h2o.connection().base_url)")
    assert output.strip() == f"http://127.0.0.1:{free_port}"


def test_a_failed_connect_keeps_the_current_connection(backend, free_port):
    with pytest.raises(H2OConnectionError, match="No answer from"):
        h2o.connect(ip="127.0.0.1", port=free_port)
    with pytest.raises(H2OValueError, match="not a server address"):
        h2o.connect(url="localhost")
    with pytest.raises(H2OStartupError, match="max_mem_size"):
        h2o.init(port=free_port, max_mem_size="lots")
    assert h2o.connection() is backend


def test_logs(backend, tmp_path):
    h2o.log_and_echo("a note from the script")
    with open(h2o.download_all_logs(tmp_path, "backend.txt", "LOG")) as log:
        assert "a note from the script" in log.read()


def test_status(backend, capsys):
    h2o.cluster().show_status(True)
    assert backend.base_url in capsys.readouterr().out
    assert h2o.cluster().get_status()["H2O_cluster_version"] == [h2o.__version__]
