"""Models written in Python."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from ._problems import invalid


class Model:
    """The base of a model that takes the place of an FMU at a prim, and is wired and stepped as one.

    Its variables are attributes, each with a starting value. The prim's `inputs:NAME` set or connect those named
    in `inputs`, and those named in `outputs` become its columns. `perilune:fmu:clock` chooses its clock.
    """

    inputs: ClassVar[Sequence[str]] = ()
    outputs: ClassVar[Sequence[str]] = ()
    step_s: float | None = None
    """The time between its steps, unless the prim has `perilune:fmu:step`."""
    finished = False
    """Set this in a step to end the run there."""

    def start(self) -> None:
        """Is called at time 0, once the inputs have their values and before the outputs are first read."""

    def step(self, time_s: float, step_s: float) -> None:
        """Advances from `time_s` by `step_s`, with the inputs held."""
        raise NotImplementedError(f"{type(self).__name__} needs a `step`")


def described(path: str, factory: Callable[[], Model], made: dict[str, Model]) -> Callable[[], object]:
    """A function that makes the model, keeps it in `made`, and says what variables it has."""
    if isinstance(factory, Model) or not callable(factory):
        remedy = "give its class or a function that makes one, so that a reset can start afresh"
        raise invalid(f"the model of {path} is an object", remedy)

    def make() -> object:
        model = made[path] = factory()
        if not isinstance(model, Model):
            raise TypeError(f"{type(model).__name__} is not a perilune.Model")
        roles = [(name, False) for name in model.inputs] + [(name, True) for name in model.outputs]
        return model, model.step_s, [(name, type(getattr(model, name)).__name__, is_out) for name, is_out in roles]

    return make
