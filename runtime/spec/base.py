"""What every part of the spec is built from."""

import re
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)


def _as_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool | int | float) else value


PathText = Annotated[str, Field(min_length=1, max_length=1024)]
Word = Annotated[str, BeforeValidator(_as_text)]
"""Text that people often leave unquoted, such as a port in `args` or a label's value."""
Seconds = Annotated[float, Field(gt=0, le=30 * 86400, allow_inf_nan=False)]


def leads_out(located: str) -> bool:
    """Whether a normalised path leaves the folder that it is relative to."""
    return f"{located}/".startswith(("/", "~", "../"))


def variables_in(*texts: str) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in VARIABLE.findall(text)))
