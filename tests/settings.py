import atexit
import os
import shutil
import sys
import tempfile

# No test may see a developer's own keys or data.
for name in list(os.environ):
    own = name.startswith(("ANTHROPIC_", "OPENAI_", "GREENROOM_", "DATABASE_URL", "REDIS_URL"))
    if own and not name.startswith("GREENROOM_TEST_"):
        del os.environ[name]
os.environ["GREENROOM_HOME"] = tempfile.mkdtemp(prefix="greenroom-tests-")
atexit.register(shutil.rmtree, os.environ["GREENROOM_HOME"], ignore_errors=True)
if "--on-postgres" in sys.argv:
    # The processes of pytest-xdist inherit this, and not the arguments.
    os.environ["GREENROOM_TEST_POSTGRES"] = "1"
if "GREENROOM_TEST_POSTGRES" in os.environ:
    # Django reads this before pytest has its options. The port follows once the server runs.
    os.environ["DATABASE_URL"] = "postgres://greenroom@127.0.0.1/greenroom"

from authoring.settings import *  # noqa: E402, F403

STATIC_ROOT.mkdir()  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
