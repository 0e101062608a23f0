"""lit's JUnit report, well formed whatever the tests are called and whatever they print."""

from __future__ import annotations

import io
import re
from typing import Any, TextIO

from lit import reports

# XML 1.0 cannot hold these, not even as references. A surrogate is a byte that was not UTF-8.
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escape_junit_reports() -> None:
    write = reports.XunitReport._write_results_to_file

    def write_escaped(report: Any, tests: Any, elapsed: float, file: TextIO) -> None:
        text = io.StringIO()
        write(report, tests, elapsed, text)
        file.write(_escaped(text.getvalue()))

    reports.XunitReport._write_results_to_file = write_escaped
    # lit would drop the ESC of `]]ESC>` from an output, which ends the CDATA section.
    reports.remove_invalid_xml_chars = _escaped


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1].replace(r"\udc", r"\x"), text)
