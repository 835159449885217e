from runtime.models.model import Model
from runtime.models.prices import FREE
from runtime.models.provider import Provider


def no_model(harness: str) -> Model:
    """Takes the place of a turn's model, and refuses every call."""
    return Model(harness, harness, Provider("openai", "", ""), FREE, 0, lambda: f'"{harness}" calls its own model.')
