"""Serves oidc-provider-mock on a free port of loopback, and prints its address."""

import oidc_provider_mock
from serving import serve

serve(oidc_provider_mock.app(require_nonce=True))
