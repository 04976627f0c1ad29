from spanlock_server.assistance.services import dispatching, feedback
from spanlock_server.jobs import background
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.running import handles

for work in dispatching.WORK.values():
    handles(work.kind)(dispatching.work)
    background.register(work.kind, dispatching.calls_a_model)
handles(feedback.FEEDBACK)(feedback.give)
background.register(feedback.FEEDBACK, dispatching.calls_a_model)


@app.task(name="assistance.dispatch")
def dispatch() -> None:
    dispatching.dispatch()
