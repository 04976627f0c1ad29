from spanlock_server.workflow.models import Stage


def test_two_passes_complete_a_case(lab):
    assert lab.complete_case().stage == Stage.COMPLETE


def test_an_adjudicator_settles_a_split(lab):
    assert lab.adjudicated_case().stage == Stage.COMPLETE
