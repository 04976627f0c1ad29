"""An admin's pages about who is in the project."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from spanlock_server.accounts.models import User
from spanlock_server.accounts.services import find_user
from spanlock_server.lengths import longest
from spanlock_server.projects import qualification, selectors, services
from spanlock_server.projects.models import Invitation, Member, Role
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import PAGE_SIZE, actor_in, page, paged, posted
from spanlock_server.web.refusals import shown_on
from spanlock_server.workflow.selectors import measuring
from spanlock_server.workflow.services import staffing


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=Role.choices,
        widget=forms.CheckboxSelectMultiple,
        help_text="Admins manage the project. Annotators write variants, and reviewers check them. "
        "Researchers download releases and submit systems.",
    )
    is_qualified = forms.BooleanField(
        label="Qualified (does not need to take the test)", required=False
    )


class InviteForm(RolesForm):
    note = forms.CharField(
        label="Name (optional)",
        help_text="It is shown in the list above, until the person joins.",
        max_length=longest(Invitation, "note"),
        required=False,
    )
    field_order = ["note"]


class AddForm(RolesForm):
    username = forms.CharField(max_length=longest(User, "username"))
    field_order = ["username"]


class MemberForm(EditForm, RolesForm):
    state = forms.ChoiceField(
        label="Status",
        choices=Member.State.choices,
        widget=forms.RadioSelect,
        help_text="If you pause or remove someone, other people can take their reserved cases. "
        "The work that they submitted is kept.",
    )


def people(request: HttpRequest, slug: str) -> HttpResponse:
    actor = actor_in(request, slug, Role.ADMIN)
    is_adding = "add" in request.POST
    invite = InviteForm(None if is_adding else posted(request), auto_id="invite_%s")
    add = AddForm(posted(request) if is_adding else None, auto_id="add_%s")
    link = ""
    if add.is_valid():
        with shown_on(add):
            user = find_user(add.cleaned_data.pop("username"))
            services.add_member(actor, user, **add.cleaned_data)
            messages.success(request, f"{user} was added to the project.")
            return redirect("people", slug)
    if invite.is_valid():
        with shown_on(invite):
            label = invite.cleaned_data.pop("note")
            secret = services.invite(actor, label=label, **invite.cleaned_data)
            link = request.build_absolute_uri(reverse("invitation", args=[secret]))
    return page(
        request,
        actor,
        "people/list.html",
        rows=paged(request, selectors.members_with_attempts(actor)),
        invitations=selectors.open_invitations(actor),
        invite=invite,
        add=add,
        link=link,
    )


def person(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    member = selectors.member(actor, pk)
    initial = {"roles": member.roles, "is_qualified": member.is_qualified, "state": member.state}
    form = MemberForm(posted(request), initial=initial)
    if form.is_valid():
        with shown_on(form):
            member = staffing.change_member(actor, member, **form.changes)
            messages.success(request, f"The changes to {member} are saved.")
            if member == actor and member.state == Member.State.REMOVED:
                return redirect("home")
            return redirect(
                "project" if member == actor and not member.is_admin else "people", slug
            )
    # Only someone who has been paused for mistakes gets a link to them.
    earlier = measuring.reviewers(actor).index(member) if member.pauses else 0
    context = {"member": member, "form": form, "quality_page": earlier // PAGE_SIZE + 1}
    return page(request, actor, "people/person.html", **context)


@require_POST
def reset_link(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    member = selectors.member(actor, pk)
    arguments = services.reset_password(actor, member)
    link = request.build_absolute_uri(reverse("reset-password", args=arguments))
    return page(request, actor, "people/reset_link.html", member=member, link=link)


@require_POST
def grant_attempt(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    actor = actor_in(request, slug)
    member = qualification.grant_attempt(actor, selectors.member(actor, pk))
    messages.success(request, f"{member} can take the test once more.")
    return redirect("people", slug)


@require_POST
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    services.revoke_invitation(actor_in(request, slug), pk)
    messages.success(request, "The invitation link no longer works.")
    return redirect("people", slug)


urlpatterns = [
    path("projects/<slug:slug>/people/", people, name="people"),
    path("projects/<slug:slug>/people/<int:pk>/", person, name="person"),
    path("projects/<slug:slug>/people/<int:pk>/reset-link/", reset_link, name="reset-link"),
    path("projects/<slug:slug>/people/<int:pk>/attempts/", grant_attempt, name="grant-attempt"),
    path("projects/<slug:slug>/invitations/<int:pk>/revoke/", revoke, name="revoke-invitation"),
]
