"""The disk cache, in real processes. Each test has a cache folder of its own."""

import os
import random
import subprocess
import sys

import pytest

from oresund.kernels.cache import FOLDER_VARIABLE, NOTICE

KERNEL = """
@kernel
def {name}() -> int:
    return {answer}
"""
IMPORT = "from oresund.kernels import kernel\n"


def program_of(answers):
    kernels = [KERNEL.format(name=f"k{n}", answer=answer) for n, answer in enumerate(answers)]
    return IMPORT + "".join(kernels) + "".join(f"print(k{n}())\n" for n in range(len(answers)))


def start(folder, program):
    (folder / "program.py").write_text(program)
    return start_again(folder)


def start_again(folder):
    environment = {**os.environ, FOLDER_VARIABLE: str(folder / "cache")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-B", "program.py"]
    return subprocess.Popen(command, cwd=folder, env=environment, **pipes)


def run(folder, program):
    """The numbers that a program prints, and its stderr."""
    process = start(folder, program)
    printed, stderr = process.communicate()
    assert process.returncode == 0, stderr
    return [int(line) for line in printed.split()], stderr


def test_processes_compile_once_between_them_say_so_and_notice_an_edit(tmp_path):
    together = [start(tmp_path, program_of([1])), start_again(tmp_path), start_again(tmp_path)]
    results = sorted(process.communicate() for process in together)
    assert results == [("1\n", ""), ("1\n", ""), ("1\n", NOTICE + "\n")]
    assert run(tmp_path, program_of([2]))[0] == [2]


def flipped(content, rng):
    at = rng.randrange(len(content))
    return content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :]


DAMAGE = (
    lambda content, rng: b"",
    lambda content, rng: content[: rng.randrange(len(content))],
    lambda content, rng: content[: len(content) // 2].ljust(len(content), b"\0"),
    flipped,
)


def test_damaged_or_swapped_files_are_compiled_again_and_replaced(tmp_path):
    faults = [(suffix, damage) for suffix in ("nbi", "nbc") for damage in DAMAGE]
    swaps = [("nbi",), ("nbc",), ("nbi", "nbc")]
    answers, rng = list(range(len(faults) + 2 * len(swaps))), random.Random(0)
    run(tmp_path, program_of(answers))

    def file_of(number, suffix):
        (path,) = tmp_path.glob(f"cache/*/*.k{number}-*.{suffix}")
        return path

    for number, (suffix, damage) in enumerate(faults):
        path = file_of(number, suffix)
        path.write_bytes(damage(path.read_bytes(), rng))
    for number, suffixes in zip(answers[len(faults) :: 2], swaps, strict=True):
        for suffix in suffixes:
            one, other = file_of(number, suffix), file_of(number + 1, suffix)
            contents = one.read_bytes(), other.read_bytes()
            other.write_bytes(contents[0]), one.write_bytes(contents[1])
    assert run(tmp_path, program_of(answers)) == (answers, NOTICE + "\n")
    assert run(tmp_path, program_of(answers)) == (answers, "")


# Permissions would not bind a test that is run as root.
READ_ONLY = """
import errno, os, sys
def refuse(event, arguments):
    if event == "os.mkdir" or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        if os.environ["ORESUND_CACHE_DIR"] in str(arguments[0]):
            raise OSError(errno.EROFS, "Read-only file system")
if os.path.exists("read-only"):
    sys.addaudithook(refuse)
"""


def test_a_read_only_cache_is_used_and_what_it_lacks_is_compiled(tmp_path):
    program = READ_ONLY + program_of([1, 2]).replace(
        "print(k1", "if os.path.exists('all'): print(k1"
    )
    run(tmp_path, program)
    (tmp_path / "read-only").touch()
    assert run(tmp_path, program) == ([1], "")
    (tmp_path / "all").touch()
    answers, stderr = run(tmp_path, program)
    assert answers == [1, 2]
    assert f"Read-only file system. To save compiling them again, set {FOLDER_VARIABLE}" in stderr


def test_a_full_disk_costs_only_time_and_is_left_no_litter(tmp_path):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    answers, stderr = run(tmp_path, limit + program_of([1, 2]))
    assert (answers, stderr.count("Cannot keep compiled kernels")) == ([1, 2], 1)
    assert {path.suffix for path in tmp_path.glob("cache/*/*")} <= {".lock"}


def test_a_cache_folder_that_cannot_be_made_names_the_remedy(tmp_path):
    (tmp_path / "cache").touch()
    answers, stderr = run(tmp_path, program_of([1]))
    assert answers == [1]
    assert f"set {FOLDER_VARIABLE}" in stderr


DEEP = """
import enum
import numpy as np
from numba import njit
from oresund.kernels import kernel, record

NUMBER = {0}
TABLE = np.full(5000, 1)
TABLE[2500] = {0}
Level = enum.IntEnum("Level", dict(HIGH={0}))

@kernel
def called() -> int:
    return {0}

@njit
def jitted(number={0}):
    return number

@record
class Pair:
    {1}: int
    {2}: int
"""
MIDDLE = """
import deep
from deep import NUMBER, TABLE, Level, Pair, called, jitted
from oresund.kernels import kernel

def closing_over(number):
    @kernel
    def closure() -> int:
        return number
    return closure

closure = closing_over(NUMBER)

@kernel
def by_attribute() -> int:
    return deep.NUMBER
"""
USES = ("called()", "jitted()", "NUMBER", "TABLE[2500]", "Level.HIGH.value", "closure()")
TOP = f"""
import numpy as np
from middle import *
from oresund.kernels import dtype_of
{program_of([*USES, "by_attribute()"])}
@kernel
def first(pair: Pair) -> int:
    return pair.first
print(first(np.array([(1, 2)], dtype_of(Pair))[0]))
"""


def test_an_edit_to_anything_that_a_kernel_uses_is_noticed_at_any_depth(tmp_path):
    (tmp_path / "middle.py").write_text(MIDDLE)
    for number, fields in enumerate([("first", "second"), ("second", "first")], 1):
        (tmp_path / "deep.py").write_text(DEEP.format(number, *fields))
        assert run(tmp_path, TOP)[0] == [number] * (len(USES) + 2)
    assert run(tmp_path, TOP)[1] == ""
    assert not list(tmp_path.glob(f"cache/*/*.k{USES.index('jitted()')}-*"))


OVERLOAD = """
from numba import types
from numba.extending import overload_method
@overload_method(types.Integer, "bonus")
def _bonus(number):
    return lambda number: {}
"""


def test_an_edit_to_an_overload_is_noticed_though_no_kernel_names_it(tmp_path):
    for number in (1, 2):
        (tmp_path / "extension.py").write_text(OVERLOAD.format(number))
        assert run(tmp_path, "import extension\n" + program_of(["int(0).bonus()"]))[0] == [number]


EDITING = """
import importlib, os, helper
{}
if os.path.exists("edit"):
    os.replace("edit", "helper.py")
    {}
print(helper.k0())
"""


def helper_of(answer):
    return IMPORT + KERNEL.format(name="k0", answer=answer)


def test_a_file_that_is_edited_after_its_import_leaves_no_old_code_behind(tmp_path):
    (tmp_path / "helper.py").write_text(helper_of(1))
    (tmp_path / "edit").write_text(helper_of(2))
    assert [run(tmp_path, EDITING.format("", ""))[0] for _ in range(2)] == [[1], [2]]


def test_a_reloaded_module_runs_its_new_code_beside_the_cached_old(tmp_path):
    program = EDITING.format("print(helper.k0())", "importlib.reload(helper)")
    (tmp_path / "helper.py").write_text(helper_of(1))
    run(tmp_path, program)
    (tmp_path / "edit").write_text(helper_of(2))
    assert run(tmp_path, program)[0] == [1, 2]


def test_a_cached_kernel_keeps_its_address_when_a_namesake_is_compiled(tmp_path):
    program = f"""{IMPORT}
from oresund.kernels import address_of
def giving(number):
    @kernel
    def answer() -> int:
        return number
    return answer
one, two = giving(1), giving(2)
print(one())
"""
    more = "print(two(), len({address_of(one), address_of(two)}))"
    (tmp_path / "helper.py").write_text(program)
    run(tmp_path, "import helper")
    assert run(tmp_path, f"from helper import *\n{more}")[0] == [1, 2, 2]


def test_a_global_that_changes_after_numba_has_frozen_it_leaves_no_old_code_behind(tmp_path):
    program = f"""{IMPORT}
import os
BONUS = 1
{KERNEL.format(name="inner", answer="BONUS")}
{KERNEL.format(name="early", answer="inner()")}
{KERNEL.format(name="late", answer="inner()")}
if not os.path.exists("again"):
    early()
BONUS = 2
print(late())
"""
    run(tmp_path, program)
    (tmp_path / "again").touch()
    assert run(tmp_path, program)[0] == [2]


def test_a_helper_that_was_compiled_before_its_global_changed_leaves_nothing_stale(tmp_path):
    helper = "import numba, os\nK = 1\n@numba.njit\ndef pay(): return K\n"
    early = "if os.path.exists('early'): pay()\nK = 2\n"
    program = helper + early + program_of(["pay()"])
    (tmp_path / "early").touch()
    assert run(tmp_path, program)[0] == [1]
    (tmp_path / "early").unlink()
    assert run(tmp_path, program)[0] == [2]
