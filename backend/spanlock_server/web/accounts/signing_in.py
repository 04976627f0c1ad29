"""Signing in and out, new accounts, passwords and email addresses."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse_lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET

from spanlock_server.accounts import first_admin, services, throttling, tokens
from spanlock_server.accounts.models import User
from spanlock_server.accounts.selectors import is_taken, stored_name
from spanlock_server.errors import RefusedError
from spanlock_server.lengths import longest
from spanlock_server.projects import resets, selectors
from spanlock_server.projects.models import Role
from spanlock_server.projects.services import accept_invitation
from spanlock_server.web.editing import EditForm
from spanlock_server.web.pages import posted, user_of


def address_of(request: HttpRequest) -> str:
    """The client's address. In production that is the last one which the proxy lists."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PUBLIC_URL else ""
    return forwarded.split(",")[-1].strip() or str(request.META["REMOTE_ADDR"])


class SignIn(views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_admin=first_admin.is_needed(), **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        throttling.SIGN_INS_BY_ADDRESS.hit(address_of(request))
        form = self.get_form()
        # The name as the form will look it up, so that no other spelling gets more tries.
        name = form.fields["username"].to_python(request.POST.get("username")) or ""
        name = stored_name(name.replace("\0", ""))
        throttling.SIGN_INS_BY_NAME.hit(name)
        if not form.is_valid():
            return self.form_invalid(form)
        throttling.SIGN_INS_BY_NAME.forget(name)
        return self.form_valid(form)


class ChangePassword(SuccessMessageMixin[Any], views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = gettext_lazy("Your password has been changed.")


class ForgotPassword(SuccessMessageMixin[Any], views.PasswordResetView):
    template_name = "accounts/forgot.html"
    email_template_name = "accounts/reset_mail.txt"
    token_generator = resets.TOKENS
    success_url = reverse_lazy("sign-in")
    success_message = gettext_lazy(
        "If an account has that email address, we have sent a link to it."
    )

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.SENDS_MAIL, **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        throttling.RESET_MAILS.hit(address_of(request))
        return super().post(request, *args, **kwargs)


class ResetPassword(views.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    token_generator = resets.TOKENS
    post_reset_login = True
    success_url = reverse_lazy("home")

    def form_valid(self, form: Any) -> HttpResponse:
        """Whoever held the account before must not keep it by a token."""
        if tokens.revoke_all(form.user):
            messages.info(
                self.request, _("Your API tokens no longer work. Create new ones if you need them.")
            )
        return super().form_valid(form)


class SignUpForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "email": gettext_lazy("Optional. Used to reset your password, and for reminders.")
        }

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if is_taken(name):
            raise forms.ValidationError(_("An account with that name already exists."))
        return name


class EmailForm(EditForm):
    email = forms.EmailField(
        label=gettext_lazy("Email address"),
        max_length=longest(User, "email"),
        required=False,
        help_text=gettext_lazy(
            "Used to reset your password, and for reminders. Leave it empty to remove it."
        ),
    )
    # Or anyone at an unattended browser could have a reset link sent to themselves.
    password = forms.CharField(
        label=gettext_lazy("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data, initial={"email": user.email})
        self.user = user

    def clean_password(self) -> None:
        throttling.SIGN_INS_BY_NAME.hit(self.user.username)
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))
        throttling.SIGN_INS_BY_NAME.forget(self.user.username)


def email(request: HttpRequest) -> HttpResponse:
    form = EmailForm(posted(request), user_of(request))
    if form.is_valid():
        services.set_email(form.user, form.cleaned_data["email"])
        messages.success(request, _("Your email address has been saved."))
        return redirect("email")
    return render(request, "accounts/email.html", {"form": form, "sends_mail": settings.SENDS_MAIL})


@login_not_required
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    link, form = first_admin.find_link(secret), SignUpForm(posted(request))
    if form.is_valid():
        login(request, first_admin.sign_up(link, form.save(commit=False)))
        return redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
@require_GET
def demo_sign_in(request: HttpRequest, secret: str) -> HttpResponse:
    user = services.use_demo_link(secret)
    if user is None:
        detail = "This link has been used or has expired. Start the server again for new ones."
        raise RefusedError("link_used", detail)
    login(request, user)
    return redirect("home")


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    throttling.INVITATION_TRIES.hit(address_of(request))
    found = selectors.invitation(secret)
    form = None if request.user.is_authenticated else SignUpForm(posted(request))
    if request.method == "POST" and (form is None or form.is_valid()):
        member = accept_invitation(found, form.save(commit=False) if form else user_of(request))
        login(request, member.user)
        messages.success(request, _("You have joined %(project)s.") % {"project": member.project})
        return redirect("project", member.project.slug)
    context = {"invitation": found, "roles": [Role(role) for role in found.roles], "form": form}
    return render(request, "accounts/invitation.html", context)


urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-in/<str:secret>/", demo_sign_in, name="demo-sign-in"),
    path("sign-out/", views.LogoutView.as_view(), name="sign-out"),
    path("invitations/<str:secret>/", invitation, name="invitation"),
    path("account/password/", ChangePassword.as_view(), name="password"),
    path("account/email/", email, name="email"),
    path("setup/<str:secret>/", setup, name="setup"),
    path("forgot-password/", ForgotPassword.as_view(), name="forgot-password"),
    path("reset-password/<uidb64>/<token>/", ResetPassword.as_view(), name="reset-password"),
]
