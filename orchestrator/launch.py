"""From a composed config to its end. Heavy libraries are imported only once the config has proved right."""

from collections.abc import Sequence

from orchestrator.driver.ending import Ending
from orchestrator.errors import OrchestratorError
from orchestrator.model.secrets import Secrets
from orchestrator.model.validation import BadValueError
from orchestrator.modes import modes_of
from orchestrator.planning.compose import Composed
from orchestrator.planning.plan import make_plan


def launch(composed: Composed, arguments: Sequence[str] = ()) -> Ending:
    """Plans, then submits, describes or runs. `arguments` are stored as the run's command."""
    secrets = Secrets.of(composed.values, composed.interpolated.variables.items())
    try:
        return _launch(composed, arguments)
    except OrchestratorError as error:
        error.args = tuple(secrets.possible(error.args))
        raise


def _launch(composed: Composed, arguments: Sequence[str]) -> Ending:
    config = composed.validate()
    try:
        plan = make_plan(config)
        modes = modes_of(plan)
    except BadValueError as error:
        raise composed.located(error) from None
    if config.submit:
        from orchestrator.submit import submit

        return Ending(submit(plan, composed.values, arguments))
    if config.dry_run:
        print(config.secrets.possible("\n".join(line for mode in modes for line in mode.describe())))
        return Ending(0)
    from orchestrator.driver.run import run

    return run(plan, modes, arguments)
