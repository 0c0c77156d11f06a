"""Running one flow after another."""

from typing import Any

from prefect import Flow, runtime
from prefect.deployments import run_deployment

from flows.server import stopping_with_up
from flows.stages import say
from training.errors import TrainingError


def run_downstream(flow: Flow[..., Any], **parameters: Any) -> None:
    """Through its deployment if the present run came through one, and else in this process."""
    if not runtime.deployment.id:
        flow(**parameters)
        return
    deployment = f"{flow.name}/default"
    say(f"Launching {deployment}.")
    with stopping_with_up():
        state = run_deployment(deployment, parameters=parameters, poll_interval=2).state  # type: ignore[union-attr]
    if not (state and state.is_completed()):
        raise TrainingError(f"This stage is finished and kept, but {deployment} is not: {state}")
