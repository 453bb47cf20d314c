"""Lectures 08 and 09: one small tree, for rules such as "over 65 and on a low income".

As in RuleFit (Friedman and Popescu 2008), each node becomes a 0/1 term of a sparse regression.
Boosting would blur a step that these fit whole.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ipwlab.core.arrays import Array
from ipwlab.learners.examples import Examples
from ipwlab.learners.ridge import Ridge, fit_sparse

LEAVES = 6


def fit_tree(examples: Examples, lines: Ridge, curves: Ridge) -> Ridge:
    """A tree beside the lines or beside the splines, which can hide a step by bending round it."""
    both = _backfit(examples, lines, 3), _backfit(examples, curves, 2)
    return min(both, key=lambda model: examples.error(model.own_index(examples)))


def _backfit(examples: Examples, smooth: Ridge, rounds: int) -> Ridge:
    """Grow the tree on what the smooth terms leave, refit them beside it, and repeat."""
    from sklearn.tree import DecisionTreeRegressor

    few, model, splits = examples.sample(), smooth, None
    z = smooth.features.normal_scores(few.rows).T.astype(np.float32)
    leaf = round(20 / few.weights[few.rows].mean())  # rows that are worth 20 independent ones
    for _ in range(rounds):
        t = model.own_index(few)
        residual, w = few.residuals(few.rows, t)
        rest = replace(smooth, beta=model.beta[:, : smooth.beta.shape[1]]).own_index(few)
        tree = DecisionTreeRegressor(
            max_leaf_nodes=LEAVES, min_samples_leaf=max(leaf, 1), random_state=0
        )
        y, w = (residual + t - rest).round(5), (w / w.mean()).round(5)  # as in boosting.py
        tree.fit(z, y, w, check_input=False)
        last, splits = splits, (tree.tree_.feature.tolist(), tree.tree_.threshold.tolist())
        if splits == last:  # the same tree would give the same fit
            break
        model = fit_sparse(replace(smooth.features, learnt=partial(_nodes, tree)), examples, smooth)
    return model


def _nodes(tree: Any, z: Array) -> Array:
    """Who is in each node but the root. Coded 0 or 2, an even split has an SD of one."""
    return 2.0 * tree.decision_path(z.T.astype(np.float32), check_input=False).toarray().T[1:]
