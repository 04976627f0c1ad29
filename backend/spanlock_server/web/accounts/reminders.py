"""A person turns their daily email off, or on."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from spanlock_server.reminders.services import set_wanted
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import posted, user_of


class RemindersForm(EditForm):
    is_wanted = forms.BooleanField(
        label=gettext_lazy("Send me reminders by email"),
        required=False,
        help_text=gettext_lazy(
            "You get at most one email per day, and only when work is waiting for you."
        ),
    )


def reminders(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = RemindersForm(posted(request), initial={"is_wanted": user.wants_reminders})
    if form.is_valid():
        set_wanted(user, form.cleaned_data["is_wanted"])
        messages.success(
            request, _("Reminders are on.") if user.wants_reminders else _("Reminders are off.")
        )
        return redirect("reminders")
    context = {"form": form, "sends_mail": settings.SENDS_MAIL}
    return render(request, "accounts/reminders.html", context)


urlpatterns = [path("account/reminders/", reminders, name="reminders")]
