"""The arithmetic of Q-learning and SARSA, compiled. Each function takes the worlds in order."""

from typing import NamedTuple

from oresund.kernels import Rows, Table, inlined, kernel

NO_ACTION = -1


class Rates(NamedTuple):
    """An action's nth update has the step size `max(alpha / n**visit_exponent, least_alpha)`."""

    alpha: float
    visit_exponent: float
    least_alpha: float


@inlined
def _highest(values: Rows[float]) -> float:
    highest = values[0]
    for value in values:
        highest = max(highest, value)
    return highest


@inlined
def _best(values: Rows[float], draw: float) -> int:
    """One of the actions with the highest value, picked by a draw from 0 up to 1."""
    highest, ties = _highest(values), 0
    for value in values:
        ties += value == highest
    to_pass = int(draw * ties)
    for action in range(len(values)):
        to_pass -= values[action] == highest
        if to_pass < 0:
            return action
    return 0  # nothing equals NaN


@kernel
def pick_best(
    values: Table[float], rows: Rows[int], draws: Rows[float], actions: Rows[int]
) -> None:
    """Fill in a best action for each of the rows."""
    for world in range(len(rows)):
        actions[world] = _best(values[rows[world]], draws[world])


@kernel
def update(
    values: Table[float],
    visits: Table[int],
    taken: tuple[Rows[int], Rows[int]],
    following: tuple[Rows[int], Rows[int]],
    rewards: Rows[float],
    discounts: Rows[float],
    rates: Rates,
) -> float:
    """Move each action `taken` towards its reward plus the discounted value of the one `following`.

    Both are rows and actions; after `NO_ACTION` follows the best. Return the summed squared error.
    """
    squared_errors = 0.0
    for world in range(len(rewards)):
        row, action = taken[0][world], taken[1][world]
        options, next_action = values[following[0][world]], following[1][world]
        future = _highest(options) if next_action == NO_ACTION else options[next_action]
        error = rewards[world] + discounts[world] * future - values[row][action]
        visits[row][action] += 1
        values[row][action] += _alpha(rates, visits[row][action]) * error
        squared_errors += error * error
    return squared_errors


@inlined
def _alpha(rates: Rates, visits: int) -> float:
    if rates.visit_exponent == 0:  # a power is slow
        return rates.alpha
    falling: float = rates.alpha / visits**rates.visit_exponent
    return max(falling, rates.least_alpha)
