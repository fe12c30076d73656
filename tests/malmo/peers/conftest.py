"""Tests against Malmo's own software, which is not ours to ship. See docs/minecraft.md."""

import os
import subprocess
from pathlib import Path

import pytest


def _named_by(variable, needed):
    if not os.environ.get(variable):
        pytest.skip(f"needs {needed}: set {variable}")
    return Path(os.environ[variable]).absolute()


@pytest.fixture(scope="session")
def malmo_source():
    return _named_by("ORESUND_MALMO_DIR", "a clone of microsoft/malmo")


@pytest.fixture(scope="session")
def samples(malmo_source):
    return malmo_source / "Malmo/samples/Python_examples"


@pytest.fixture(scope="session")
def real_records():
    return _named_by("ORESUND_MALMO_RECORDS", "a folder of records that Malmo made")


@pytest.fixture(scope="session")
def wheel_schemas(malmo_source, tmp_path_factory):
    """The client starts no mission unless the schemas are of its own version."""
    folder = tmp_path_factory.mktemp("schemas")
    for path in (malmo_source / "Schemas").glob("*.xsd"):
        command = ["git", "-C", malmo_source, "show", f"0.36.0:Schemas/{path.name}"]
        (folder / path.name).write_bytes(subprocess.check_output(command))
    return folder


@pytest.fixture
def real_python(wheel_schemas, tmp_path):
    """Runs Python 3.5, where `MalmoPython` is the real client, and gives what it printed."""
    python = _named_by("ORESUND_MALMO_PYTHON", "a Python that has malmo and malmoenv")
    (package,) = python.parents[1].glob("lib/python*/site-packages/malmo")
    variables = {"PYTHONPATH": str(package), "MALMO_XSD_PATH": str(wheel_schemas)}
    variables |= {"LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*arguments):
        options = {"cwd": tmp_path, "env": os.environ | variables, "text": True, "timeout": 900}
        result = subprocess.run([python, *map(str, arguments)], capture_output=True, **options)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr
        return result.stdout

    return run
