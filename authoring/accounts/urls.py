from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from authoring.accounts import views

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("welcome/<token>/", views.welcome, name="welcome"),
]
