"""Back-propagation network."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from annotated_types import Ge, Le

from geoml.learners.base import Learner, Solution
from geoml.learners.baselines import mean_of
from geoml.learners.library import fit_quietly, from_logits, labels_of, one_class
from geoml.predictors import Activation, Affine, Chain
from geoml.tuning.problem import Problem
from geoml.tuning.space import Range, Space


@dataclass(eq=False, repr=False, kw_only=True)
class BP(Learner):
    """A network with one hidden layer of tanh nodes, trained by L-BFGS with weight decay."""

    name: ClassVar[str] = "bp"
    reference: ClassVar[tuple[str, ...]] = ("rumelhart1986",)

    hidden: Annotated[Annotated[int, Ge(1), Le(1000)] | None, "Hidden nodes; 10 unless tuned"] = (
        None
    )
    decay: Annotated[Annotated[float, Ge(0)] | None, "Weight of the squared weights"] = None
    iterations: Annotated[int, Ge(1), "Most steps of L-BFGS"] = 100

    def solve(self, problem: Problem) -> Solution:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        regression = self.task == "regression"
        if not regression and one_class(problem):
            return Solution(mean_of(problem))
        model = (MLPRegressor if regression else MLPClassifier)(
            hidden_layer_sizes=(self.hidden or 10,),
            activation="tanh",
            solver="lbfgs",
            alpha=0.3 if self.decay is None else self.decay,
            max_iter=self.iterations,
            random_state=self.random_state,
        )
        fit_quietly(model, problem.X, problem.Y[:, 0] if regression else labels_of(problem))
        hidden, output = map(Affine, model.coefs_, model.intercepts_)
        network = Chain((hidden, Activation("tanh"), output))
        return Solution(network if regression else from_logits(network, model.classes_, problem))

    def space(self, problem: Problem) -> Space:
        return {
            "decay": Range(0.02, 20, log=True, grid=4),
            "hidden": Range(2, 40, log=True, integer=True, grid=0),
        }
