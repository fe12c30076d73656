"""The virtual clock. These programs would take days in real time, and play no mission."""

import textwrap

import pytest
from malmo.support import output_of

PROGRAM = """
import datetime, os, pickle, queue, socket, subprocess, sys, threading, time, timeit
from concurrent.futures import ThreadPoolExecutor
from time import sleep
real = sys.modules["time"]

def together(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    [each.start() for each in threads], [each.join() for each in threads]

def report(scenario):
    start = time.time()
    result = scenario()
    print(scenario.__name__, round(time.time() - start, 2), result, sep="|")
"""
SCENARIOS = {}


def scenario(seconds, result, source):
    SCENARIOS[source.split()[1].removesuffix("():")] = seconds, result, textwrap.dedent(source)


scenario(
    86400,
    [86400] * 4,
    """
    def every_clock_moves():
        now = lambda: datetime.datetime.now().timestamp()
        clocks = time.monotonic, time.perf_counter, timeit.default_timer, now
        before = [clock() for clock in clocks]
        sleep(86400)
        return [round(clock() - then) for clock, then in zip(clocks, before)]
    """,
)
scenario(
    0,
    True,
    """
    def dates_are_ordinary():
        now, ordinary = datetime.datetime.now(), sys.modules["datetime"].datetime
        kinds = isinstance(now, datetime.datetime), isinstance(now, datetime.date)
        today = time.strftime("%F") == str(datetime.date.today()) != real.strftime("%F")
        return type(pickle.loads(pickle.dumps(now))) is ordinary and all(kinds) and today
    """,
)
scenario(
    60,
    None,
    """
    def a_loop_that_watches_the_clock():
        end = time.time() + 60
        while time.time() < end:
            pass
    """,
)
scenario(
    1000,
    ["computed", "slept"],
    """
    def computation_takes_no_time():
        order = []
        compute = lambda: (sum(range(8_000_000)), order.append("computed"))
        together(lambda: (sleep(1000), order.append("slept")), compute)
        return order
    """,
)
scenario(
    900,
    [200, 300, 400, 600, 600, 900],
    """
    def the_earliest_wakes_first():
        start, log = time.time(), []
        beat = lambda gap: [(sleep(gap), log.append(round(time.time() - start))) for _ in "123"]
        together(lambda: beat(200), lambda: beat(300))
        return log
    """,
)
scenario(
    5000,
    True,
    """
    def a_queue_hands_over_at_once():
        line, lags = queue.Queue(), []
        produce = lambda: [(line.put(time.time()), sleep(10)) for _ in range(500)]
        consume = lambda: [lags.append(-line.get() + time.time()) for _ in range(500)]
        together(produce, consume)
        return max(lags) < 0.01
    """,
)
scenario(
    6000,
    None,
    """
    def locks_and_barriers():
        barrier, locks = threading.Barrier(3), (threading.Lock(), threading.RLock())
        def work():
            for lock in locks * 100:
                with lock:
                    sleep(10)
                barrier.wait()
        together(work, work, work)
    """,
)
scenario(
    4500,
    [False, "empty", True, True],
    """
    def the_programs_time_outs_are_virtual():
        event, results = threading.Event(), []
        results.append(event.wait(1000))
        try:
            queue.Queue().get(timeout=2000)
        except queue.Empty:
            results.append("empty")
        timer = threading.Timer(1500, event.set)
        timer.start()
        timer.join(500)
        return [*results, timer.is_alive(), event.wait()]
    """,
)
scenario(
    3000,
    None,
    """
    def a_pool_of_threads():
        with ThreadPoolExecutor(4) as pool:
            for _ in range(3):
                list(pool.map(sleep, [500] * 8))
    """,
)
scenario(
    0,
    True,
    """
    def a_librarys_time_out_is_real():
        began = real.monotonic()
        try:
            subprocess.run([sys.executable, "-Sc", "import time; time.sleep(99)"], timeout=0.3)
        except subprocess.TimeoutExpired:
            return real.monotonic() - began >= 0.3
    """,
)
scenario(
    1000,
    b"done",
    """
    def play_goes_on_while_a_thread_waits_outside():
        import MalmoPython
        here, there = socket.socketpair()
        def play():
            for _ in range(1000):
                MalmoPython.AgentHost().sendCommand("move 1"), sleep(1)
            there.send(b"done")
        threading.Thread(target=play).start()
        return here.recv(9)
    """,
)
scenario(
    0,
    "86400",
    """
    def a_child_has_its_own_clock():
        child = "import time; t = time.time(); time.sleep(86400); print(round(time.time() - t))"
        return subprocess.check_output([sys.executable, "-c", child], text=True).strip()
    """,
)
scenario(
    0,
    0,
    """
    def a_fork_has_its_own_clock_whatever_threads_it_leaves_behind():
        held = threading.Event()
        threading.Thread(target=held.wait).start()
        if not (child := os.fork()):
            together(lambda: sleep(86400))
            os._exit(0)
        held.set()
        return os.waitpid(child, 0)[1]
    """,
)
scenario(
    0,
    0,
    """
    def a_heartbeat_keeps_real_time_while_the_program_waits_outside():
        stop, beats = threading.Event(), []
        def beat():
            while not stop.wait(600):
                beats.append(1)
        threading.Thread(target=beat).start()
        real.sleep(0.3)
        stop.set()
        return len(beats)
    """,
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    calls = (f"{source}\nreport({name})\n" for name, (_, _, source) in SCENARIOS.items())
    lines = output_of(tmp_path_factory.mktemp("clock"), PROGRAM + "".join(calls))
    return {name: (float(taken), result) for name, taken, result in (s.split("|") for s in lines)}


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, results):
    seconds, result, _ = SCENARIOS[name]
    assert results[name] == (pytest.approx(seconds, abs=0.02), str(result))
