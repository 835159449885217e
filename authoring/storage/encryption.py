"""Encrypts what the database must not hold in the clear, with a key that derives from the data folder's."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def cipher(purpose: str = "stored keys") -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac(purpose, "", algorithm="sha256").digest()))


def encrypt(text: str) -> str:
    return cipher().encrypt(text.encode(errors="replace")).decode()


def decrypt(encrypted: str) -> str | None:
    """None if it was stored under another secret key. It then counts as missing, and is asked for again."""
    try:
        return cipher().decrypt(encrypted).decode()
    except InvalidToken:
        return None
