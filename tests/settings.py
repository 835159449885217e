import atexit
import os
import shutil
import tempfile

# No test may see a developer's own keys or data.
for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "OPENAI_", "GREENROOM_")) and not name.startswith("GREENROOM_TEST_"):
        del os.environ[name]
os.environ["GREENROOM_HOME"] = tempfile.mkdtemp(prefix="greenroom-tests-")
atexit.register(shutil.rmtree, os.environ["GREENROOM_HOME"], ignore_errors=True)

from authoring.settings import *  # noqa: E402, F403

STATIC_ROOT.mkdir()  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
