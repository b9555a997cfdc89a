"""The modules of the standard library, on any Python that a cell may run on."""

import sys

# Since 3.6. Not `formatter`, `parser` and `symbol`, which are more often someone's own.
_REMOVED = (
    "aifc asynchat asyncore audioop binhex cgi cgitb chunk crypt distutils dummy_threading imghdr imp lib2to3 macpath "
    "mailcap msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sre_compile sre_constants sre_parse sunau "
    "telnetlib uu xdrlib"
)
STANDARD_MODULES = sys.stdlib_module_names.union(_REMOVED.split())
