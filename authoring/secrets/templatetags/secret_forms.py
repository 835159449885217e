from django import template

from authoring.secrets import asking

register = template.Library()
register.inclusion_tag("secrets/card_forms.html", name="secrets_on_card")(asking.on_card)
register.inclusion_tag("secrets/chat_forms.html", name="secrets_in_chat")(asking.in_chat)
