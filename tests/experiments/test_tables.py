from contextlib import closing

import numpy as np
import pytest

from oresund.errors import OresundError
from oresund.experiments.runs.storage import TableWriter, read_table


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    with closing(TableWriter(path)) as writer:
        writer.append({"step": np.array([], int), "won": np.array([], bool), "a,b": np.nan})
        writer.append({"step": [1, 2**40], "won": [True, False], "a,b": [np.float32(0.1), -2]})
        writer.append({"won": True, "step": 3})
    assert writer.rows == 3
    return path


def test_a_table_is_plain_csv(table):
    assert table.read_text() == 'step,won,"a,b"\n1,1,0.1\n1099511627776,0,-2\n3,1,nan\n'


def test_rows_beyond_the_count_are_ignored_even_if_torn(table):
    table.write_text(table.read_text() + "4,")
    assert read_table(table, 2)["a,b"].tolist() == [0.1, -2]
    assert read_table(table, 3)["step"].tolist() == [1, 2**40, 3]
    assert read_table(table, 0)["step"].size == 0


@pytest.mark.parametrize(
    "text", ["", "a,b\n1,2\n", "a,b\n1,2\n3,4", "a,b\n1,2\n3,x\n", "a\n1,2\n3,4\n"]
)
def test_a_damaged_table_is_named(tmp_path, text):
    path = tmp_path / "table.csv"
    path.write_text(text)
    with pytest.raises(OresundError, match=r"table\.csv is damaged"):
        read_table(path, 2)
