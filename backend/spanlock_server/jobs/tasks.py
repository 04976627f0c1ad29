from celery.signals import task_postrun, task_prerun, worker_ready

from spanlock_server.jobs import background, running, sweep, watchdog
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.models import Job

# Built once: in a busy hour, most messages are for jobs that have run together with an earlier one.
_WAITING = Job.objects.filter(state=Job.State.QUEUED)


@app.task(name="jobs.run")
def run_job(job_id: int) -> None:
    for job in _WAITING.filter(pk=job_id):
        if not background.start(job):
            running.run_job(job_id, on_progress=watchdog.restart)


@app.task(name="jobs.sweep")
def sweep_jobs() -> None:
    sweep.sweep()


@app.task(name="jobs.prune")
def prune() -> None:
    sweep.prune()


@worker_ready.connect
def sweep_at_start(**signal: object) -> None:
    sweep_jobs.delay()


@task_prerun.connect
def start_watching(**signal: object) -> None:
    watchdog.restart()


@task_postrun.connect
def stop_watching(**signal: object) -> None:
    watchdog.stop()
