"""What every command shares: its name, its output and its failures."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ncmviz
from ncmviz.cli.main import main

SCORE = (sys.executable, "-m", "ncmviz", "score", "((Å,β),C);", "((Å,C),β);")


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"ncmviz {ncmviz.__version__}\n"


@pytest.mark.parametrize(
    ("word", "advice"),
    [("serach", "Did you mean search?"), ("xyz", "The commands are app, infer, ")],
)
def test_a_mistyped_command_is_named_as_one(word, advice, capsys):
    assert main([word, "genes.nwk", "--reticulations", "2"]) == 2
    assert f"There is no command or file named '{word}'. {advice}" in capsys.readouterr().err


def test_a_file_with_a_bare_name_is_no_mistyped_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("scores").write_text("((A,B),C);")
    assert main(["scores", "--port", "0"]) == 2
    assert "--port must be" in capsys.readouterr().err


@pytest.mark.slow
def test_a_windows_pipe_gets_utf_8():
    search = (*SCORE[:3], "search", SCORE[-1], "--reticulations", "0", "--tau", "2")
    output = subprocess.check_output(search, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "β" in output.decode() and "Å" in output.decode()


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported_in_a_line():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(SCORE, stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1] == "ncmviz: Cannot go on: No space left on device."
    assert "Traceback" not in result.stderr
