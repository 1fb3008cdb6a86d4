"""Verifies a delivery with the Standard Webhooks library. It reads {"secret", "headers", "body"}."""

import json
import sys

from standardwebhooks.webhooks import Webhook

delivery = json.load(sys.stdin)
print(Webhook(delivery["secret"]).verify(delivery["body"], delivery["headers"])["id"])
