"""LightGBM (Ke et al. 2017), by its authors' package."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar

from annotated_types import Ge, Le

from geoml.arrays import Floats
from geoml.extras import import_extra
from geoml.learners.boosting import Boosting
from geoml.learners.library import LEAF, joined_trees, one_tree
from geoml.predictors import Trees

NO_LIMIT = -1


@dataclass(eq=False, repr=False, kw_only=True)
class LightGBM(Boosting):
    """Boosted trees that grow at their best leaf first. Training needs the `lightgbm` extra."""

    name: ClassVar[str] = "lightgbm"
    reference: ClassVar[tuple[str, ...]] = ("ke2017",)
    extra: ClassVar[str] = "lightgbm"

    depth: Annotated[Annotated[int, Ge(1)] | None, "Depth of each tree; no limit unless tuned"] = (
        None
    )
    leaf: Annotated[int, Ge(1), "Fewest rows in a leaf"] = 20
    leaves: Annotated[int, Ge(2), Le(512), "Most leaves of a tree"] = 31
    penalty: Annotated[float, Ge(0), "Weight of the squared leaf values in the loss"] = 0.0

    def estimator(self, rows: int) -> Any:
        lightgbm = import_extra(self.extra, self.name)
        return (lightgbm.LGBMRegressor if self.task == "regression" else lightgbm.LGBMClassifier)(
            n_estimators=self.trees,
            learning_rate=self.rate or self.usual_rate,
            max_depth=self.depth or NO_LIMIT,
            num_leaves=self.leaves,
            subsample=self.sample,
            subsample_freq=1,  # without it, `subsample` is ignored
            feature_fraction_bynode=self.share,
            min_child_samples=self.leaf,
            reg_lambda=self.penalty,
            random_state=self.random_state,
            force_col_wise=True,  # or it times two methods, and takes the quicker
            n_jobs=1,  # a run spreads its trials over the cores
            verbosity=-1,
        )

    def trees_of(self, model: Any) -> Trees:
        roots = [tree["tree_structure"] for tree in model.booster_.dump_model()["tree_info"]]
        return replace(joined_trees([_converted(root) for root in roots]), single_precision=False)

    def margins(self, model: Any, X: Floats) -> Floats:
        return model.booster_.predict(X, raw_score=True, num_threads=1)


def _converted(root: dict[str, Any]) -> Trees:
    """Number the nested nodes level by level."""
    nodes, rows = [root], []
    for node in nodes:
        if "leaf_value" in node:
            rows.append((LEAF, 0.0, LEAF, LEAF, node["leaf_value"]))
        else:
            rows.append((node["split_feature"], node["threshold"], len(nodes), len(nodes) + 1, 0.0))
            nodes += [node["left_child"], node["right_child"]]
    return one_tree(*zip(*rows, strict=True))
