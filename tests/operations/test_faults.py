"""Real processes die. What was acknowledged survives, and work ends once, with no operator."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from redis import Redis

from tests.e2e.projects import five_variants, numbered
from tests.operations.campaign import Campaign, locked
from tests.server.lab import codes
from tests.services.compose import WORKERS
from tests.services.programs import eventually


def test_a_worker_killed_in_an_import_a_check_a_release_or_a_scoring_loses_nothing(stack):
    campaign = Campaign(stack)
    for worker, ask, check_outcome in campaign.steps():
        # Each job's last transaction records an event, so it stops there, its work all but done.
        with ExitStack() as held:
            with stack.paused(worker):
                ask()
                wait_for_writer = held.enter_context(locked(stack, "audit_event"))
            wait_for_writer()
            stack.restart(worker)
        campaign.wait_for_jobs()
        check_outcome()
    for kind in ("import", "check", "freeze", "score"):
        state, attempts = max(campaign.jobs(kind))
        assert state == "done"
        assert attempts > 1


def test_every_message_delivered_twice_has_one_effect(stack):
    campaign = Campaign(stack)
    stack.start("bulk.2")
    with Redis.from_url(stack.redis.url) as redis:
        eventually(lambda: redis.info()["blocked_clients"] == len(WORKERS) + 1, what="bulk.2")
        for queue, ask, check_outcome in campaign.steps():
            with stack.paused(*WORKERS, "bulk.2"):
                eventually(lambda: not redis.info()["blocked_clients"], what="workers to let go")
                ask()
                assert redis.lpush(queue, *redis.lrange(queue, 0, -1)) >= 2
            eventually(lambda queue=queue: not redis.llen(queue), what="both deliveries")
            campaign.wait_for_jobs()
            check_outcome()
    stack.kill("bulk.2")


def test_the_web_server_killed_during_submits_keeps_what_it_acknowledged(stack):
    campaign = Campaign(stack, numbered(3))
    campaign.submit()
    campaign.wait_for_jobs()
    held = {name: campaign.take(name, "annotation") for name in ("annotator1", "annotator2")}

    def submit(name):
        path = f"annotations/{held[name]['id']}/submit/"
        return stack.api(name).post(path, json=five_variants())

    with ThreadPoolExecutor() as pool, locked(stack, "audit_event") as wait_for_writers:
        cut_off = [pool.submit(submit, name) for name in held]
        eventually(lambda: len(wait_for_writers()) == 2, what="both submits")
        stack.kill("web")
        answers = [future.result() for future in cut_off]
    stack.start("web")
    assert [(answer.status_code, codes(answer)) for answer in answers] == [
        (503, ["unavailable"])
    ] * 2
    stack.wait_until_ready()
    assert campaign.count("workflow_variant") == 5
    assert all(submit(name).ok for name in [*held, *held])
    campaign.wait_for("complete", 3)
    assert campaign.count("workflow_variant") == 15


def test_annotators_go_on_while_redis_is_down_and_the_checks_catch_up(stack):
    campaign = Campaign(stack, numbered(3))
    with ExitStack() as held:  # Redis goes in the middle of a job, before the worker's ack.
        with stack.paused("checks"):
            campaign.submit()
            wait_for_writer = held.enter_context(locked(stack, "audit_event"))
        wait_for_writer()
        stack.redis.stop()
    try:
        work = campaign.take("annotator1", "annotation")
        draft = {"draft": five_variants()["variants"], "version": work["version"]}
        stack.api("annotator1").ok("PUT", f"annotations/{work['id']}/draft/", json=draft)
        campaign.submit()
        campaign.submit()
        readiness = stack.client().get(f"{stack.url}/readyz")
        assert (readiness.status_code, readiness.json()["broker"]) == (503, False)
        campaign.wait_for("checking", 2)
    finally:
        stack.redis.start()
    campaign.wait_for("complete", 3)
    assert campaign.events("check.passed") == 3


def test_messages_flushed_from_redis_are_sent_again(stack):
    campaign = Campaign(stack)
    with Redis.from_url(stack.redis.url) as redis, stack.paused(*WORKERS):
        eventually(lambda: not redis.info()["blocked_clients"], what="workers to let go")
        campaign.start_import()
        assert redis.llen("bulk")
        redis.flushall()
    campaign.wait_for_jobs()
    campaign.imported_once()


def test_a_restart_of_postgresql_gets_a_plain_message_and_work_resumes(stack):
    campaign = Campaign(stack, numbered(2))
    campaign.submit()
    campaign.wait_for_jobs()
    with ExitStack() as held:
        with stack.paused("checks"):
            campaign.submit()
            wait_for_writer = held.enter_context(locked(stack, "audit_event"))
        wait_for_writer()
        stack.postgres.stop()
        held.pop_all()
    try:
        api = campaign.admin.get(f"{campaign.path}stats/")
        page = stack.client().get(stack.url, cookies={"spanlock_session": "a" * 32})
        readiness = stack.client().get(f"{stack.url}/readyz")
        time.sleep(2)  # So that scheduled tasks fail too.
    finally:
        stack.postgres.start()
        stack.connect()
    assert (api.status_code, codes(api), api.headers["Retry-After"]) == (503, ["unavailable"], "5")
    assert page.status_code == 503
    assert "The database is not answering" in page.text
    assert (readiness.status_code, readiness.json()["database"]) == (503, False)
    campaign.wait_for("complete", 2)
    assert (campaign.events("check.passed"), campaign.count("workflow_variant")) == (2, 10)


def test_a_worker_keeps_its_connection_and_replaces_a_dead_one_in_time(stack):
    campaign = Campaign(stack)

    def backend_of_an_import(number):
        with locked(stack, "corpora_original") as wait_for_writer:
            campaign.upload(content=f"She have {number} cats .\tShe has {number} cats .\n")
            ((backend,),) = wait_for_writer()
        campaign.wait_for_jobs()
        return backend

    backends = [backend_of_an_import(number) for number in (2, 3, 4)]
    assert len(set(backends)) < 3  # Its age may end one.
    logged = len(stack.log("bulk"))
    stack.sql("SELECT pg_terminate_backend(%s, 5000)", backends[-1])
    assert backend_of_an_import(5) not in backends
    assert "OperationalError" not in stack.log("bulk")[logged:]


def test_a_full_store_refuses_uploads_plainly_until_there_is_room(stack):
    campaign = Campaign(stack, numbered(1))
    large = "".join(f"{source}\t{target}\n" for source, target in numbered(6000))  # 0.6 MB
    kept = campaign.upload(content=large, preview=True)
    refused = campaign.upload(content=large, preview=True)
    assert (kept.status_code, refused.status_code, codes(refused)) == (201, 507, ["store_full"])
    campaign.submit()
    campaign.wait_for("complete")
    campaign.admin.ok("DELETE", f"corpora/{kept.json()['id']}/")
    again = campaign.upload(content=large, preview=True)
    campaign.admin.ok("DELETE", f"corpora/{again.json()['id']}/")


def test_a_full_disk_under_postgresql_gets_a_plain_message_and_stores_nothing(stack):
    campaign = Campaign(stack)
    stack.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN RAISE disk_full; END';"
        "CREATE TRIGGER no_room BEFORE INSERT ON jobs_chunk EXECUTE FUNCTION no_room()"
    )
    refused = campaign.upload()
    stack.sql("DROP FUNCTION no_room CASCADE")
    assert (refused.status_code, codes(refused)) == (507, ["store_full"])
    assert campaign.count("corpora_corpus") == 0


@pytest.mark.parametrize("queue", WORKERS)
def test_a_job_that_always_crashes_ends_as_failed_with_its_cause(stack, queue):
    campaign = Campaign(stack)
    campaign.add_job("unheard_of", queue)
    campaign.wait_for_jobs()
    assert campaign.jobs("unheard_of") == [("failed", 3)]
    assert "KeyError" in campaign.admin.get(f"{campaign.path}failed-jobs/").text


def test_a_hung_job_ends_its_worker_and_is_run_again(stack):
    campaign = Campaign(stack)
    worker = stack.restart("models", SPANLOCK_JOB_STALL_SECONDS="7")  # Longer than a lease.
    with locked(stack, "releases_release", "ACCESS EXCLUSIVE"):
        campaign.add_job("freeze", "models")
        assert worker.wait(120) == 1
    assert "in freeze" in stack.log("models")
    stack.restart("models")
    campaign.wait_for_jobs()
    assert campaign.jobs("freeze") == [("done", 2)]
