from django.dispatch import Signal

person_removed = Signal()
"""Sent with `person`, inside the transaction that removes them. Each app deletes what it keeps for them."""
