from celery.signals import worker_ready

from spanlock_server.jobs import running, sweep
from spanlock_server.jobs.celery import app


@app.task(name="jobs.run")
def run_job(job_id: int) -> None:
    running.run_job(job_id)


@app.task(name="jobs.sweep")
def sweep_jobs() -> None:
    sweep.sweep()


@worker_ready.connect
def sweep_at_start(**signal: object) -> None:
    sweep_jobs.delay()
