from hashlib import sha256

from spanlock.edits import Edit
from spanlock_server.workflow.inputs import (
    VariantInput,
    VerdictInput,
    variant_digest,
    verdict_digest,
)


def test_a_stored_digest_covers_the_values_and_no_name():
    variants = variant_digest([VariantInput((Edit(1, 2, "é"),), assisted=True)])
    assert variants == sha256(rb'[[[[1, 2, "\u00e9"]], true, "person"]]').hexdigest()
    verdicts = verdict_digest([VerdictInput(7, correct=True, faithful=False, comment="No.")])
    assert verdicts == sha256(b'[[7, true, false, "No."]]').hexdigest()


def test_the_order_of_verdicts_does_not_change_their_digest():
    verdicts = [VerdictInput(1, True, True), VerdictInput(2, False, True, "No.")]
    assert (
        verdict_digest(verdicts) == verdict_digest(verdicts[::-1]) != verdict_digest(verdicts[1:])
    )
