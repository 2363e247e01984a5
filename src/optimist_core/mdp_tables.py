"""Read tables of transitions and rewards, dense or sparse and in any usual order of axes."""

from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from optimist_core.arrays import Flags, Floats, Integers
from optimist_core.errors import InputError
from optimist_core.mdp_input import ROW_SUM_TOLERANCE, Listing, action_mask, real_numbers
from optimist_core.memory import require_size
from optimist_core.options import require_known

Order = Literal["state-first", "action-first", "action-last"]
Matrix: TypeAlias = "sparse.coo_array[Any, tuple[int, int]]"

AXES = {"state-first": (0, 1, 2), "action-first": (1, 0, 2), "action-last": (0, 2, 1)}
"""Where an array has the state, the action and the next state. Each is its own inverse."""

SHAPES = {"state-first": "[S, A, S]", "action-first": "[A, S, S]", "action-last": "[S, S, A]"}


def from_tables(
    transitions: Any,
    rewards: Any,
    available: ArrayLike | None,
    order: Order | None,
    noise: str | None,
) -> Listing:
    """The listing for the arguments of `MDP`."""
    by_action = _is_sparse_by_action(transitions)
    chosen = str(order) if order is not None else "action-first" if by_action else "state-first"
    require_known("order", chosen, AXES)
    table = None
    if by_action:
        matrix = _stacked("transitions", transitions, noise)
    elif sparse.issparse(transitions):
        matrix = _sparse(transitions, chosen, noise)
    else:
        table = real_numbers("transitions", transitions)
        matrix = _dense(table, chosen, noise)
    states, actions = matrix.shape[1], matrix.shape[0] // matrix.shape[1]
    pair, next_state = (np.asarray(index, dtype=np.int64) for index in matrix.coords)
    reward, forbidden = _rewards(rewards, (states, actions), chosen, pair, next_state)
    mask = action_mask(available, (states, actions)) & ~forbidden
    if table is not None and states == actions:
        _refuse_if_only_another_order_sums_to_one(table, chosen, mask)
    probability = real_numbers("transitions", matrix.data)
    listing = Listing(mask, range(states), range(actions), pair, next_state, probability, reward)
    return listing.rows(mask.ravel()[pair])


def _is_sparse_by_action(given: Any) -> bool:
    if isinstance(given, np.ndarray) and given.dtype == object:
        given = given.ravel().tolist()  # MATLAB's cell arrays are loaded as [1, A]
    return isinstance(given, list | tuple) and any(map(sparse.issparse, given))


def _stacked(name: str, given: Any, noise: str | None = None) -> Matrix:
    """One matrix [S, S] for each action, as one matrix [S·A, S]."""
    matrices: list[Any] = [
        matrix if sparse.issparse(matrix) else real_numbers(name, matrix)
        for matrix in (given.ravel() if isinstance(given, np.ndarray) else given)
    ]
    shapes = sorted({np.shape(matrix) for matrix in matrices})
    if len(shapes) > 1 or len(shapes[0]) != 2 or shapes[0][0] != shapes[0][1]:
        raise InputError(f"{name} should have one matrix [S, S] for each action, got {shapes}")
    states, actions = shapes[0][0], len(matrices)
    require_size(states, actions, sum(matrix.size for matrix in matrices), noise)
    stack = sparse.vstack([sparse.coo_array(matrix) for matrix in matrices], format="coo")
    action, state = np.divmod(stack.row, states)
    return sparse.coo_array((stack.data, (state * actions + action, stack.col)), shape=stack.shape)


def _sparse(transitions: Any, order: str, noise: str | None) -> Matrix:
    shape = transitions.shape
    if len(shape) != 2 or min(shape) == 0 or shape[0] % shape[1]:
        raise InputError(f"sparse transitions should have shape [S·A, S], got {shape}")
    if order != "state-first":
        raise InputError(
            f"one sparse matrix has the pair (s, a) in row s·A + a, so it cannot be {order}; "
            "give a list of sparse matrices, one for each action"
        )
    require_size(shape[1], shape[0] // shape[1], transitions.nnz, noise, listed=True)
    return sparse.coo_array(transitions)


def _dense(table: Floats, order: str, noise: str | None) -> Matrix:
    axes = AXES if table.ndim == 3 and table.size else {}
    fitting = [name for name, (s, _, x) in axes.items() if table.shape[s] == table.shape[x]]
    if order not in fitting:
        raise InputError(
            f"dense transitions should have shape {SHAPES[order]}, got {table.shape}"
            + _advice(fitting)
        )
    table = table.transpose(AXES[order])
    states, actions, _ = table.shape
    require_size(states, actions, int(np.count_nonzero(table)), noise)
    state, action, next_state = entries = np.nonzero(table)
    return sparse.coo_array(
        (table[entries], (state * actions + action, next_state)), shape=(states * actions, states)
    )


def _refuse_if_only_another_order_sums_to_one(table: Floats, order: str, mask: Flags) -> None:
    with np.errstate(invalid="ignore", over="ignore"):
        sums = {name: table.transpose(axes).sum(axis=2) for name, axes in AXES.items()}
    is_law = {name: abs(total - 1) <= ROW_SUM_TOLERANCE for name, total in sums.items()}
    fitting = [name for name in AXES if is_law[name][mask | (sums[name] != 0)].all()]
    if fitting and not is_law[order][mask].all():
        raise InputError(
            f"probabilities should sum to 1, but do not when read as {SHAPES[order]}"
            + _advice(fitting)
        )


def _advice(fitting: list[str]) -> str:
    return "".join(f"; they would fit as {SHAPES[order]}: say order={order}" for order in fitting)


def _rewards(
    given: Any, shape: tuple[int, int], order: str, pair: Integers, next_state: Integers
) -> tuple[Floats, Flags]:
    """The reward of each listed transition, and the pairs [S, A] that pay −inf throughout."""
    states, actions = shape
    if _is_sparse_by_action(given):
        matrix = _stacked("rewards", given)
        if matrix.shape != (states * actions, states):
            raise InputError(f"rewards should have {actions} matrices of shape {(states, states)}")
        listed: Any = matrix.tocsr()[pair, next_state] if pair.size else []
        return real_numbers("rewards", listed), np.zeros(shape, dtype=bool)
    if sparse.issparse(given) and np.shape(cast(Any, given)) == shape:
        given = cast(Any, given).toarray()
    table = real_numbers("rewards", given)
    if table.shape in ((states,), (states, 1)):
        table = np.broadcast_to(table.reshape(states, 1), shape)
    if table.shape == shape:
        return table.ravel()[pair], table == -np.inf
    full = tuple((states, actions, states)[axis] for axis in AXES[order])
    if table.shape != full:
        raise InputError(
            f"rewards should have shape {shape}, {(states,)} or {full}, got {table.shape}"
        )
    table = table.transpose(AXES[order])
    return table[*np.divmod(pair, actions), next_state], table.max(axis=2) == -np.inf
