"""Multinomial logistic regression with a ridge penalty, and another on telling twins apart."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from animask.measures.decisions.head import Readout

Table = NDArray[np.float64]
TWIN_PENALTY = 20.0


def regress(table: Table, labels: Sequence[str], importance: Table, twins: Table, penalty: float) -> Readout:
    """`twins` has a row for each change of the features that should change no score.

    The fit is made in coordinates where both penalties are one ridge, and those are then folded into the weights.
    """
    names = sorted(set(labels))
    truth = np.array([[label == name for name in names] for label in labels], dtype=float)
    centre, spread = table.mean(axis=0), table.std(axis=0) + 1e-6
    changes = twins / spread
    sizes, axes = np.linalg.eigh(np.eye(len(spread)) + TWIN_PENALTY / penalty * changes.T @ changes)
    basis = axes / np.sqrt(sizes) / spread[:, None]
    scaled = np.column_stack([(table - centre) @ basis, np.ones(len(table))])
    ridge = np.append(np.full(table.shape[1], penalty), 0.0)[:, None]

    def loss(flat: Table) -> tuple[float, Table]:
        weights = flat.reshape(-1, len(names))
        logs = log_softmax(scaled @ weights, axis=1)
        value = -(importance[:, None] * truth * logs).sum() + (ridge * weights**2).sum() / 2
        slope = scaled.T @ (importance[:, None] * (np.exp(logs) - truth)) + ridge * weights
        return float(value), slope.ravel()

    start = np.zeros(scaled.shape[1] * len(names))
    found = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(names))
    weights = (basis @ found[:-1]).round(5)
    biases = found[-1] - centre @ weights
    return Readout(
        weights={name: tuple(weights[:, at].tolist()) for at, name in enumerate(names)},
        biases={name: round(float(biases[at]), 5) for at, name in enumerate(names)},
    )
