from spanlock_server.jobs.celery import app
from spanlock_server.jobs.running import handles
from spanlock_server.workflow.rounds import CHECK
from spanlock_server.workflow.services import (
    checking,
    correcting,
    leases,
    planting,
    recalling,
    staffing,
    suggesting,
    upgrading,
)

handles(CHECK, at_once=checking.ROUNDS_AT_ONCE)(checking.check_rounds)
handles(correcting.RELOCK)(correcting.relock)
handles(planting.PLANT)(planting.make_ahead)
handles(recalling.RECALL)(recalling.recall_written)
handles(recalling.REVIEW_AGAIN)(recalling.review_again)
handles(recalling.UPGRADE)(upgrading.upgrade_trust)
handles(staffing.MORE_ROUNDS)(staffing.give_more_rounds)
handles(staffing.RECOUNT)(staffing.recount_reviews)
handles(staffing.RESAMPLE)(staffing.resample)
handles(suggesting.SUGGEST)(suggesting.suggest)


@app.task(name="workflow.reclaim_leases")
def reclaim_leases() -> None:
    leases.reclaim_expired()
