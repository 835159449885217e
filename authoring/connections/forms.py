import json

from django import forms

from authoring.connections.models import Connection
from authoring.storage.encryption import encrypt


class ClientForm(forms.Form):
    issuer = forms.CharField(max_length=2000)
    client_id = forms.CharField(max_length=2000)
    client_secret = forms.CharField(max_length=2000, required=False)

    def save(self, connection: Connection) -> None:
        connection.encrypted_client = encrypt(json.dumps({k: v for k, v in self.cleaned_data.items() if v}))
        Connection.objects.filter(id=connection.id).update(encrypted_client=connection.encrypted_client)
