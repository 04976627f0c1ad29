"""One case with its history and an admin's actions."""

from copy import deepcopy
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path

from spanlock.files.limits import MAX_SENTENCE_CHARACTERS
from spanlock_server.lengths import LONG_TEXT
from spanlock_server.projects.models import Member
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import page, user_of
from spanlock_server.web.refusals import shown_on
from spanlock_server.workflow import eligibility
from spanlock_server.workflow.models import ACTIVITY_AT, Case, Stage
from spanlock_server.workflow.selectors import browsing
from spanlock_server.workflow.services import correcting, curating, gold, unblocking


class CaseAction(forms.Form):
    """Something that an admin can do to a case, where its stage allows."""

    title = ""
    effect = ""
    done = ""

    def __init__(self, data: Any, case: Case, prefix: str) -> None:
        super().__init__(data, prefix=prefix)
        self.case = case
        self.is_offered = self.prepare()

    def prepare(self) -> bool:
        """Fit the form to the case, and say whether it applies."""
        return True

    @property
    def button(self) -> str:
        return self.title

    def is_confirmed(self, actor: Member) -> bool:
        """False shows the valid form again, with a preview."""
        return True

    def perform(self, actor: Member) -> None:
        raise NotImplementedError


class CorrectTarget(EditForm, CaseAction):
    title = "Correct the target"
    done = "The target was corrected. The locked errors are being updated."
    effect = (
        "The target is the corrected sentence. Changing it changes the locked errors. You will "
        "see the effect on the variants before you confirm."
    )
    target = forms.CharField(
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        max_length=MAX_SENTENCE_CHARACTERS,
        required=False,
    )
    preview: correcting.Correction | None = None

    def prepare(self) -> bool:
        show = self.case.project.text_language.show
        self.initial = {"target": show(self.case.original.target)}
        for number, target in enumerate(self.case.original.other_targets, 1):
            self.initial[f"reference_{number}"] = show(target)
            self.fields[f"reference_{number}"] = field = deepcopy(self.fields["target"])
            field.label = f"Target of reference {number + 1}"
            field.help_text = "To remove this reference, leave the field empty."
        return self.case.stage not in (Stage.RELOCKING, Stage.RETIRED)

    @property
    def button(self) -> str:
        return self.title if self.preview else "Preview"

    def is_confirmed(self, actor: Member) -> bool:
        self.preview = correcting.preview_target(actor, self.case, *self._texts())
        return self.data.get("previewed") == self.preview.summary

    def perform(self, actor: Member) -> None:
        correcting.correct_target(actor, self.case, *self._texts())

    def _texts(self) -> tuple[str, list[str]]:
        data = self.cleaned_data
        return data["target"], [data[name] for name in self.fields if name.startswith("reference_")]


class Reassign(CaseAction):
    title = "Reassign"
    done = "The case was reassigned."

    def prepare(self) -> bool:
        kind = ACTIVITY_AT.get(Stage(self.case.stage))
        people = eligibility.candidates(self.case, kind) if kind else Member.objects.none()
        holders = browsing.holders(self.case)
        self.effect = (
            f"The case will be reserved for the new person for {self.case.project.return_hours} "
            "hours, and shown on their overview. The previous person's draft is kept."
        )
        if holders or self.data.get(self.add_prefix("holder")):
            self.fields["holder"] = forms.ModelChoiceField(
                holders,
                label="Take it from",
                required=False,
                initial=holders.first(),
                empty_label="Nobody (add a person)" if self.case.places_left else None,
                error_messages={"invalid_choice": "They no longer have this case."},
            )
        self.fields["to"] = forms.ModelChoiceField(
            people,
            label="Give it to",
            required=False,
            empty_label="Anyone who can take it" if holders else None,
            error_messages={"invalid_choice": "They can no longer take this case."},
        )
        return kind is not None and bool(holders or people)

    def perform(self, actor: Member) -> None:
        curating.reassign(actor, self.case, **self.cleaned_data)


class ReturnDisputed(CaseAction):
    title = "Return the disputed variants"
    done = "The disputed variants were returned to their author."
    effect = (
        "Nobody can adjudicate them. They will count as rejected, and their author will see why."
    )

    def prepare(self) -> bool:
        return unblocking.can_return_disputed(self.case)

    def perform(self, actor: Member) -> None:
        unblocking.return_disputed(actor, self.case)


class AcceptUnreviewed(CaseAction):
    title = "Accept without review"
    done = "The variants were accepted without review."
    effect = "These variants will not be reviewed. Releases will mark them as unreviewed."

    def prepare(self) -> bool:
        return unblocking.can_accept_unreviewed(self.case)

    def perform(self, actor: Member) -> None:
        unblocking.accept_unreviewed(actor, self.case)


class Reopen(CaseAction):
    title = "Reopen"
    done = "The case was reopened."
    effect = "People can work on the case again. Existing releases do not change."

    def prepare(self) -> bool:
        if self.case.stage == Stage.COMPLETE:
            accepted = browsing.accepted_variants(self.case)
            self.fields["variants"] = forms.TypedMultipleChoiceField(
                label="Variants to write again",
                choices=[(variant.pk, f"Variant {variant.slot + 1}") for variant in accepted],
                coerce=int,
                widget=forms.CheckboxSelectMultiple,
            )
            self.fields["reason"] = forms.CharField(max_length=LONG_TEXT)
            self.effect = (
                "The chosen variants go back to their author. Existing releases do not change."
            )
        elif self.case.stage == Stage.FLAGGED:
            self.fields["reason"] = forms.CharField(label="Reply", max_length=LONG_TEXT)
            self.effect = "Say why the original is fine. The person who flagged it sees your reply."
        return self.case.stage in (Stage.COMPLETE, Stage.FLAGGED, Stage.RETIRED)

    def perform(self, actor: Member) -> None:
        curating.reopen(actor, self.case, **self.cleaned_data)


class Retire(CaseAction):
    title = "Retire"
    done = "The case was retired."
    effect = "Nobody will work on this case, and new releases will leave it out. You can undo this."
    reason = forms.CharField(max_length=LONG_TEXT)

    def prepare(self) -> bool:
        return self.case.stage != Stage.RETIRED

    def perform(self, actor: Member) -> None:
        curating.retire(actor, self.case, **self.cleaned_data)


class ChooseGold(EditForm, CaseAction):
    title = "Choose gold variants"
    done = "The gold variants are saved."
    effect = (
        "A gold case is a case whose right verdicts are known. When it is complete, it is used to "
        "test reviewers who have not seen it. New releases leave out gold cases."
    )

    def prepare(self) -> bool:
        decided, show = gold.settled_variants(self.case), self.case.project.text_language.detokenize
        self.initial = {"variants": [variant.pk for variant in gold.variants_of(self.case)]}
        self.fields["variants"] = forms.TypedMultipleChoiceField(
            label="Gold variants",
            choices=[
                (
                    it.pk,
                    f"Variant {it.slot + 1}, {it.get_status_display().lower()}: {show(it.source)}",
                )
                for it in decided
            ],
            coerce=int,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        if decided and not gold.can_be_given(self.case):
            self.effect += " Every reviewer has seen this case, so it cannot test any of them."
        return bool(decided)

    def perform(self, actor: Member) -> None:
        if "variants" in self.changes:
            gold.choose(actor, self.case, self.changes["variants"])
        elif not self.initial["variants"]:
            gold.set_gold(actor, self.case, is_gold=True)  # Its adjudicated round, or a refusal.


class EndGold(CaseAction):
    title = "Stop using as a gold case"
    done = "The case is no longer a gold case."
    effect = "New releases can then include it again."

    def prepare(self) -> bool:
        return self.case.gold_round_id is not None

    def perform(self, actor: Member) -> None:
        gold.set_gold(actor, self.case, is_gold=False)


class AddComment(CaseAction):
    title = "Comment"
    done = "Your comment was added."
    effect = "Admins and the adjudicators of this case can read your comment."
    text = forms.CharField(
        label="Your comment", widget=forms.Textarea({"rows": 2}), max_length=LONG_TEXT
    )

    def perform(self, actor: Member) -> None:
        curating.comment(actor, self.case, **self.cleaned_data)


ACTIONS = {
    "target": CorrectTarget,
    "reassign": Reassign,
    "return-disputed": ReturnDisputed,
    "accept-unreviewed": AcceptUnreviewed,
    "reopen": Reopen,
    "gold": ChooseGold,
    "end-gold": EndGold,
    "retire": Retire,
    "comment": AddComment,
}


def one_case(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor, case = browsing.case_for(user_of(request), pk)
    if actor.project.slug != slug:
        raise Http404
    actions = [
        action(request.POST if name == request.POST.get("do") else None, case, name)
        for name, action in ACTIONS.items()
    ]
    for form in actions:
        if form.is_valid():
            with shown_on(form):
                if not form.is_confirmed(actor):
                    break
                form.perform(actor)
                messages.success(request, form.done)
                return redirect("case", slug, pk)
    return page(
        request,
        actor,
        "cases/case.html",
        case=case,
        history=browsing.history(actor, case),
        actions=[form for form in actions if form.is_offered or form.is_bound],
    )


urlpatterns = [
    path("projects/<slug:slug>/cases/<int:pk>/", one_case, name="case"),
]
