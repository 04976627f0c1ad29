from spanlock_server.evaluation import keys
from spanlock_server.evaluation.services import bundling, predicting, scoring, upgrading
from spanlock_server.jobs import background
from spanlock_server.jobs.celery import app
from spanlock_server.jobs.running import handles

handles(predicting.PREDICT)(predicting.run_model)
background.register(predicting.PREDICT, predicting.calls_an_endpoint, takes_turns=True)
handles(bundling.BUNDLE)(bundling.make)
handles(scoring.SCORE)(scoring.score_submission)
handles(scoring.EXPLAIN)(scoring.explain_submission)
handles(upgrading.UPGRADE)(upgrading.upgrade_scores)


@app.task(name="evaluation.drop_keys")
def drop_keys() -> None:
    keys.drop_unneeded()
