"""Store small runs and a sweep with a release, for every later one to open.

    python tests/experiments/stored/make.py tests/experiments/stored/format-N

Run it with the release itself, when that has a new format. Nothing that it wrote is ever edited.
"""

import json
import re
import shutil
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path

import numpy as np

import oresund
from oresund.experiments import Run

TESTS = Path(__file__).parents[2]
ROOT = TESTS.parent
SAVE = Path(tempfile.gettempdir(), "yard")  # format 1 keeps a save's full path
SMALL = {"num_envs": 32, "network": {"hidden": [16]}, "learning_rate": 0.01}
PPO = SMALL | {"rollout_steps": 32, "batch_size": 256}
TINY = PPO | {"num_envs": 8, "batch_size": 64, "network": {"hidden": [8]}}
DQN = SMALL | {"buffer_size": 200, "batch_size": 32, "steps_per_update": 8, "warmup_steps": 100}
TABLE = {"num_envs": 16}
CONV = {"kind": "conv", "patch": 4, "channels": [4], "hidden": [8]}
PIXELS = {"settings": TINY | {"network": CONV}, "env": {"pixels": "16x16"}}
ORCHARD = """<Mission xmlns="http://ProjectMalmo.microsoft.com">
  <About><Summary>A log that pays, a pig, a chest and a goal</Summary></About>
  <ServerSection><ServerHandlers>
    <FlatWorldGenerator generatorString="3;7,2*3,2;1;"/>
    <DrawingDecorator>
      <DrawBlock x="0" y="3" z="2" type="gold_block"/>
      <DrawBlock x="1" y="5" z="0" type="log"/>
      <DrawContainer x="-3" y="4" z="0" type="chest">
        <Object type="apple" quantity="2"/>
      </DrawContainer>
      <DrawEntity x="9.5" y="4" z="9.5" type="Pig"/>
    </DrawingDecorator>
    <ServerQuitFromTimeUp timeLimitMs="1000"/>
  </ServerHandlers></ServerSection>
  <AgentSection>
    <Name>Farmer</Name>
    <AgentStart><Placement x="0.5" y="4" z="0.5"/></AgentStart>
    <AgentHandlers>
      <DiscreteMovementCommands/> <ObservationFromFullStats/> <ObservationFromHotBar/>
      <ObservationFromGrid>
        <Grid name="floor"><min x="0" y="-1" z="0"/><max x="0" y="-1" z="1"/></Grid>
      </ObservationFromGrid>
      <ObservationFromRay/>
      <RewardForCollectingItem><Item type="log" reward="0.1"/></RewardForCollectingItem>
      <RewardForTouchingBlockType><Block type="gold_block" reward="1"/></RewardForTouchingBlockType>
      <AgentQuitFromTouchingBlockType><Block type="gold_block"/></AgentQuitFromTouchingBlockType>
    </AgentHandlers>
  </AgentSection>
</Mission>
"""
RUNS = {
    "ppo": ("arena:1", {"learner": "ppo", "steps": 40_000, "settings": PPO}),
    "dqn": ("corridor.xml", {"learner": "dqn", "steps": 2000, "settings": DQN}),
    "q": ("arrows:1", {"learner": "q", "steps": 8000, "settings": TABLE}),
    "sarsa": ("corridor.xml", {"learner": "sarsa", "steps": 2000, "settings": TABLE}),
    "score": ("carts:1", {"learner": "score", "preset": "original", "steps": 4000}),
    "mission": ("corridor.xml", {"steps": 2000, "settings": TINY}),
    "orchard": ("orchard.xml", {"steps": 6000, "settings": TINY}),
    "saved-world": ("yard.xml", {"steps": 2000, "settings": TINY}),
    "numpy": ("island.py", {"steps": 30_000, "settings": PPO}),
    "compiled": ("compiled_island.py", {"steps": 30_000, "settings": PPO}),
    "pixels": ("corridor.xml", {"steps": 2000, **PIXELS}),
}
SWEEP = {"learner": "q", "steps": 1500, "settings": TABLE, "seeds": 2, "episodes": 50}


def write_tasks():
    sys.path.insert(0, str(TESTS))
    from saving import write_save

    corridor = (TESTS / "experiments" / "corridor.xml").read_text()
    write_save(SAVE, {(0, 0, 0): "stone"}, generatorOptions="3;7,2;1;")
    on_save = re.sub("<FlatWorldGenerator.*", f'<FileWorldGenerator src="{SAVE}"/>', corridor)
    Path("corridor.xml").write_text(corridor)
    Path("yard.xml").write_text(on_save.replace('y="1"', 'y="3"').replace('y="2"', 'y="4"'))
    Path("orchard.xml").write_text(ORCHARD)
    island = (ROOT / "examples" / "island.py").read_text()
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "own-task.md").read_text(), re.S)
    kernels = next(block for block in blocks if "@kernel" in block)
    Path("island.py").write_text(island)
    Path("compiled_island.py").write_text(island.partition("def observe")[0] + kernels)


def stop_half_way(progress):
    if progress.steps >= progress.total_steps / 2:
        raise InterruptedError


def expected_of(run):
    """What this release reads in a run, and what its policy makes of an observation."""
    envs = oresund.make_vec(run.task(), 1, **run.record.env)
    observations, _ = envs.reset(seed=0)
    return {
        "steps": run.checkpoint().steps,
        "episodes": len(run.episodes()["step"]),
        "total_return": run.episodes()["return"].sum(),
        "updates": len(run.losses().get("step", ())),
        "commands": envs.metadata["commands"],
        "observation_names": envs.metadata["observation_names"],
        "observations": observations.tolist(),
        "scores": np.round(run.policy().scores(observations).astype(float), 5).tolist(),
    }


def store(folder):
    write_tasks()
    for name, (task, options) in RUNS.items():
        oresund.train(task, seed=1, out=folder / name, report=False, **options)
    with suppress(InterruptedError):
        task, options = RUNS["orchard"]
        stopping = {"on_progress": stop_half_way, "checkpoint_seconds": 0}
        oresund.train(task, out=folder / "stopped", **options, **stopping)
    shutil.move(SAVE, folder / SAVE.name)
    shutil.copytree(folder / SAVE.name, SAVE)
    oresund.sweep("arrows:1", {"alpha": [0.1, 0.5]}, out=folder / "sweep", **SWEEP)
    searched = {"alpha": {"low": 0.1, "high": 0.5}}
    oresund.sweep("arrows:1", searched, search=2, out=folder / "search", **SWEEP | {"seeds": 1})
    entries = (f'"{n}": {json.dumps(expected_of(Run(folder / n)))}' for n in (*RUNS, "stopped"))
    (folder / "expected.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")
    shutil.rmtree(SAVE)


if __name__ == "__main__":
    destination = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        store(destination)
