"""The chat template for models that Greenroom converted. SmolLM2's own leaves tools out."""

from pathlib import Path

CHAT_TEMPLATE = Path(__file__).with_name("chat_template.jinja")
MARK = b"Greenroom's chat template"
"""Words from the template that a conversion stores in the file."""
METADATA_BYTES = 4 * 2**20


def current_template(model: Path) -> str | None:
    """The template to use in place of the stored one, or None for a file that someone else made."""
    # Parsing the metadata with `gguf` would add seconds to each start.
    with model.open("rb") as file:
        metadata = file.read(METADATA_BYTES)
    return CHAT_TEMPLATE.read_text() if MARK in metadata else None
