"""The page on which people create and revoke their API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from spanlock_server.accounts import tokens
from spanlock_server.accounts.models import TokenDetails
from spanlock_server.accounts.services import create_token, require_tokens_allowed
from spanlock_server.lengths import longest
from spanlock_server.web.pages import posted, user_of


class TokenForm(forms.Form):
    name = forms.CharField(
        required=False,
        max_length=longest(TokenDetails, "name"),
        help_text="Where you will use it, such as “lab cluster”.",
    )


@never_cache
def own_tokens(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    require_tokens_allowed(user)
    form, new = TokenForm(posted(request)), ""
    if form.is_valid():
        form, new = TokenForm(), create_token(user, form.cleaned_data["name"])
    context = {"form": form, "new": new, "tokens": tokens.tokens(user)}
    return render(request, "tokens/list.html", context)


@require_POST
def revoke(request: HttpRequest, key: str) -> HttpResponse:
    tokens.revoke(user_of(request), key)
    messages.success(request, "The token has been revoked. It no longer works.")
    return redirect("tokens")


urlpatterns = [
    path("tokens/", own_tokens, name="tokens"),
    path("tokens/<slug:key>/revoke/", revoke, name="revoke-token"),
]
