"""XGBoost (Chen & Guestrin 2016), by its authors' package."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats
from geoml.extras import import_extra
from geoml.learners.boosting import Boosting
from geoml.learners.library import LEAF, joined_trees, one_tree
from geoml.predictors import Trees


@dataclass(eq=False, repr=False, kw_only=True)
class XGBoost(Boosting):
    """Boosted trees with a penalty on their leaves. Training needs the `xgboost` extra."""

    name: ClassVar[str] = "xgboost"
    reference: ClassVar[tuple[str, ...]] = ("chen2016",)
    extra: ClassVar[str] = "xgboost"
    usual_rate: ClassVar[float] = 0.3

    rate: Annotated[
        Annotated[float, Gt(0), Le(1)] | None, "Weight of each tree; 0.3 unless tuned"
    ] = None
    depth: Annotated[Annotated[int, Ge(1)] | None, "Depth of each tree; 6 unless tuned"] = None
    leaf: Annotated[int, Ge(0), "Least weight of a leaf; in regression, its rows"] = 1
    penalty: Annotated[float, Ge(0), "Weight of the squared leaf values in the loss"] = 1.0

    def estimator(self, rows: int) -> Any:
        xgboost = import_extra(self.extra, self.name)
        return (xgboost.XGBRegressor if self.task == "regression" else xgboost.XGBClassifier)(
            n_estimators=self.trees,
            learning_rate=self.rate or self.usual_rate,
            max_depth=self.depth or 6,
            subsample=self.sample,
            colsample_bynode=self.share,
            min_child_weight=self.leaf,
            reg_lambda=self.penalty,
            random_state=self.random_state,
            n_jobs=1,  # a run spreads its trials over the cores
        )

    def trees_of(self, model: Any) -> Trees:
        saved = json.loads(model.get_booster().save_raw("json"))
        trees = saved["learner"]["gradient_booster"]["model"]["trees"]
        return joined_trees([_converted(tree) for tree in trees])

    def margins(self, model: Any, X: Floats) -> Floats:
        return model.predict(X, output_margin=True)


def _converted(tree: dict[str, Any]) -> Trees:
    left, right = np.array(tree["left_children"]), tree["right_children"]
    conditions = np.array(tree["split_conditions"], np.float32)  # at a leaf, its value
    # XGBoost goes left below a threshold and `Trees` up to it, so take the next number down.
    thresholds = np.nextafter(conditions, np.float32(-np.inf))
    columns = np.where(left < 0, LEAF, tree["split_indices"])
    return one_tree(columns, thresholds, left, right, np.where(left < 0, conditions, 0))
