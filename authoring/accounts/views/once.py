from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers


def show_once(request: HttpRequest, title: str, advice: str, values: list[tuple[str, str]], back: str) -> HttpResponse:
    """Each value with whom it is for. In the answer to the POST itself, because a redirect would have to store it."""
    context = {"title": title, "advice": advice, "values": values, "back": back}
    response = render(request, "accounts/once.html", context)
    add_never_cache_headers(response)
    return response
