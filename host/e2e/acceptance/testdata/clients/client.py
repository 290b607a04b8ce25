import ssl
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

# Python checks this strictly by default since 3.13.
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT

headers = {"Content-Type": "application/json", "Authorization": "Bearer re_1"}
for url in sys.argv[1:]:
    try:
        response = urlopen(Request(url, Path("letter.json").read_bytes(), headers), context=context)
    except HTTPError as refusal:
        response = refusal
    print(response.status, response.read().decode().strip())
