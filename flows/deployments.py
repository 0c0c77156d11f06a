"""The deployments of a workspace."""

import asyncio
from contextlib import suppress
from typing import Any

from prefect import Flow, get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectAlreadyExists, TerminationSignal
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType
from prefect.workers.process import ProcessWorker

from corpus.workspace import Workspace
from flows.build_corpus import build_corpus
from flows.mine import mine
from flows.pretrain import pretrain
from flows.probe import probe
from flows.tune import tune

FLOWS: tuple[Flow[..., Any], ...] = (build_corpus, pretrain, mine, tune, probe)


def serve(workspace: Workspace, pool: str | None, greeting: str) -> None:
    """Runs each flow's `default` deployment here, and offers `pretrain` to a work pool."""
    runner = Runner(name="bookloom")
    for flow in FLOWS:
        runner.add_deployment(_deployment(flow, workspace, "default"))
    if pool:
        _create_pool(pool)
        _deployment(pretrain, workspace, pool, work_pool_name=pool).apply()
    print(greeting, flush=True)
    with suppress(KeyboardInterrupt, TerminationSignal):
        asyncio.run(runner.start())


def _deployment(
    flow: Flow[..., Any], workspace: Workspace, name: str, work_pool_name: str | None = None
) -> RunnerDeployment:
    return RunnerDeployment.from_flow(
        flow,
        name,
        parameters={"workspace": str(workspace.root)},
        entrypoint_type=EntrypointType.MODULE_PATH,  # works from an installed wheel, in any folder
        work_pool_name=work_pool_name,
        job_variables={"env": {"PYTHONSAFEPATH": "1"}} if work_pool_name else None,
    )


def _create_pool(name: str) -> None:
    template = ProcessWorker.get_default_base_job_template()
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        client.create_work_pool(
            WorkPoolCreate(name=name, type="process", base_job_template=template)
        )
