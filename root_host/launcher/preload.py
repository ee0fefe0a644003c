"""What every app imports. Imported once before forking, it spares each of them most of its start.

No table may be declared by anything here: the apps' tables would meet in one registry.
"""

import babel.dates  # noqa: F401
import email_validator  # noqa: F401
import jsonschema  # noqa: F401
import uvicorn.protocols.http.auto
import uvicorn.protocols.websockets.auto  # noqa: F401

import root_host.launcher.child  # noqa: F401
import shared_domain.hosting.migrations
import shared_domain.hosting.templates
import shared_domain.hosting.web  # noqa: F401
